import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { CDN_FOLDER, instant, published, snapshot, stops } from "../documents.js";
import { next, test } from "./setup.js";

const ALONE = { url: undefined, token: undefined };

function withSnapshotBytes(files, bytes) {
  return { ...files, [Object.keys(files)[0]]: bytes };
}

test("the CDN alone gives the stops before the snapshot, and gets its own credentials", async ({ mock, follow }) => {
  mock.set({ files: published(snapshot(1), stops(11, ["item/gems"])) });
  const follower = await follow({ ...ALONE, cdn: `${mock.url}/cdn/?sig=a%2Bb`, cdnAuthorization: "Basic xyz" });
  assert.deepEqual((await next(follower, { release: 1 })).stopped, ["item/gems"]);
  mock.set({ files: published(snapshot(2)) });
  await next(follower, { release: 2 });
  assert.ok(mock.requests.every(({ query, headers }) => query.sig === "a+b" && headers.authorization === "Basic xyz"));
});

test("a folder serves as a CDN", async ({ follow, folder }) => {
  const follower = await follow({ ...ALONE, cdn: folder });
  assert.match((await next(follower, { error: "unreachable" })).message, /latest\.json/);
  mkdirSync(join(folder, CDN_FOLDER), { recursive: true });
  for (const [path, bytes] of Object.entries(published(snapshot(1)))) writeFileSync(join(folder, path), bytes);
  await next(follower, { release: 1 });
});

const outages = { fails: { status: 503 }, "drops connections": "drop", hangs: "hang", "is missing behind its proxy": { status: 404 } };
for (const [name, outage] of Object.entries(outages)) {
  test(`the CDN serves while Almanac ${name}, and never gets its token`, async ({ mock, follow }) => {
    mock.set({ snapshot: outage, stopped: outage, files: published(snapshot(1)) });
    const follower = await follow({ cdn: `${mock.url}/cdn` });
    const told = [await next(follower, {}), await next(follower, {})];
    assert.ok(told.some((update) => update.release === 1));
    assert.ok(told.some((update) => /reading from the CDN/.test(update.message)));
    assert.ok(mock.to("files").every(({ headers }) => headers.authorization === undefined));
    mock.set({ snapshot: snapshot(2), stopped: stops(20, []) });
    await next(follower, { release: 2 });
  });
}

test("the CDN does not hide a refused token", async ({ mock, follow, until }) => {
  const refusal = { status: 403, body: JSON.stringify({ type: "urn:almanac:problem:forbidden" }) };
  mock.set({ snapshot: refusal, stopped: refusal, files: published(snapshot(1)) });
  await next(await follow({ cdn: `${mock.url}/cdn` }), { error: "refused" });
  await until(() => mock.to("snapshot").length > 1);
  assert.deepEqual(mock.to("files"), []);
});

test("when both are away, one failure names both and no secret", async ({ mock, follow }) => {
  mock.set({ snapshot: { status: 503 } });
  const follower = await follow({ cdn: `${mock.url}/cdn?sig=hidden` });
  for await (const { message } of follower) {
    assert.doesNotMatch(message, /hidden|secret/);
    if (/Almanac answered 503.*the CDN answered 404/.test(message)) break;
  }
});

test("what the CDN holds is verified, and its size is bounded", async ({ mock, follow }) => {
  for (const [bytes, error] of [
    [gzipSync(snapshot(2).body), "unsigned"],
    [gzipSync(snapshot(1).body).subarray(0, 50), "unreadable"],
    [gzipSync(Buffer.alloc((64 << 20) + 1)), "unreadable"],
  ]) {
    mock.set({ files: withSnapshotBytes(published(snapshot(1)), bytes) });
    const follower = await follow({ ...ALONE, cdn: `${mock.url}/cdn` });
    assert.equal((await next(follower, {})).error, error);
    await follower.close();
  }
});

test("an unreadable stop message holds back only a snapshot that is behind it", async ({ mock, follow }) => {
  const damaged = (files) => ({ ...files, [Object.keys(files)[1]]: "torn" });
  mock.set({ files: damaged(published(snapshot(1), stops(11, ["item/gems"]))) });
  const follower = await follow({ ...ALONE, cdn: `${mock.url}/cdn` });
  assert.deepEqual([(await next(follower, {})).kind, (await next(follower, {})).kind], ["failed", "failed"]);
  mock.set({ files: damaged(published(snapshot(2), stops(11, ["item/gems"]))) });
  assert.equal((await next(follower, { kind: "snapshot" })).release, 2);
});

test("a pointer with no snapshot is reported, and its stops are kept", async ({ mock, follow }) => {
  mock.set({ files: published(undefined, stops(11, ["item/gems"])) });
  const follower = await follow({ ...ALONE, cdn: `${mock.url}/cdn` });
  assert.match((await next(follower, { error: "unreachable" })).message, /no snapshot of this audience/);
  mock.set({ files: published(snapshot(1)) });
  assert.deepEqual((await next(follower, { release: 1 })).stopped, ["item/gems"]);
});

test("a snapshot that is dated in the future gives way to the present one", async ({ mock, follow, until }) => {
  mock.set({ files: published(snapshot(1, { validFrom: instant(48), validUntil: instant(50), windows: [], manifests: {} })) });
  const follower = await follow({ ...ALONE, cdn: `${mock.url}/cdn` });
  await next(follower, { release: 1 });
  assert.equal(follower.isAvailable("item/gems"), false);
  mock.set({ files: published(snapshot(1)) });
  await until(() => follower.isAvailable("item/gems"));
});
