"""Steers schemathesis towards things that the demo has, and keeps it on this machine."""

import os
import zlib

import schemathesis
from hypothesis import strategies

IDS = {
    "/changes/": "12",
    "/drives/": "light-the-way",
    "/ladders/": "Ranked.Tactical.R6Modern",
    "/manifests/": "blacksite",
    "/seasons/": "season-03",
    "/stops/": "blacksite",
    "/users/": "u6",
}
OTHERS = {
    "game": "vanguard",
    "environment": "prod",
    "kind": "dlc",
    "release": "3",
    "name": "event",
}

# Values of our own formats, with their extremes. Random text would seldom get past the first check.
FORMATS = {
    "almanac-id": "vanguard prod dev pc eu season-02 season-03 quick-play 12 u2 new",
    "almanac-kind": "event season dlc",
    "almanac-ref": "dlc/blacksite season/season-02 event/absent",
    "civil-time": "1970-01-01T00:00 2027-03-14T02:30 2099-12-31T23:59",
    "currency": "USD EUR JPY",
    "decimal": "0 1.5 100 999999999999.99999999",
    "instant": "1970-01-01T00:00Z 2027-03-01T00:00Z 2027-04-01T00:00+14:00 9999-12-31T23:59Z",
    "iso-duration": "PT1S P1D P19Y",
    "month-day": "01-01 02-29",
    "rrule": "FREQ=DAILY FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29",
    "seed": "0 7",
    "sha256": "0" * 64,
    "zone": "UTC local America/Los_Angeles",
    "zone-name": "UTC Pacific/Apia",
}
for name, values in FORMATS.items():
    schemathesis.openapi.format(name, strategies.sampled_from(values.split()))


@schemathesis.hook
def before_call(context, case, kwargs):
    ids = [known for part, known in IDS.items() if part in case.path]
    real = OTHERS | ({"id": ids[-1]} if ids else {})
    given = dict(case.path_parameters or {})
    if zlib.crc32(ascii((given, case.query, case.body)).encode()) % 5:
        given.update({name: real[name] for name in given if name in real})
    # The run's own token and person must last.
    case.path_parameters = {
        name: {"t1": "t6", "u1": "u6"}.get(str(value), value)
        for name, value in given.items()
    }
    # Almanac would look up a made-up host, and call it.
    if (
        case.path.endswith("/webhooks")
        and isinstance(case.body, dict)
        and "url" in case.body
    ):
        case.body = case.body | {"url": os.environ["ALMANAC_URL"] + "/healthz"}
    if isinstance(case.query, dict) and "wait" in case.query:
        case.query = case.query | {"wait": 0}
