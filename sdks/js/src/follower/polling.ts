import type { Received } from "../arguments.js";
import { Alarm, Stopwatch } from "../clock.js";
import { parsed, type Owned } from "../core.js";
import { AlmanacError } from "../errors.js";
import { Refusal, send } from "../http.js";
import type { Inbox } from "../inbox.js";
import type { Remote } from "../options.js";
import { Pace } from "../pace.js";
import type { CoreFollower } from "../wasm/core.js";
import type { Cdn, CdnObject, CdnWanted } from "./cdn.js";
import type { Keeper } from "./keeper.js";

/** At least one of `almanac` and `cdn` is there. */
export interface Sources {
  almanac: (Remote & { name: string | undefined; waitSeconds: number }) | undefined;
  cdn: Cdn | undefined;
}

type Almanac = NonNullable<Sources["almanac"]>;
type Route = "snapshot" | "stopped";

// These are milliseconds, and the same as the Rust client's.
/** A cache in between answers at once, and must not be asked without pause. */
const SHORTEST_POLL = 1000;
const CDN_INTERVAL = 2000;
/** With a CDN to turn to, how long Almanac may take to begin an answer, besides any wait. */
const PATIENCE = 3000;

/** A follower's loops: a long poll for snapshots, another for stop messages, and the CDN while Almanac does not answer. */
export class Polling {
  readonly #core: Owned<CoreFollower>;
  readonly #keeper: Keeper;
  readonly #inbox: Inbox;
  readonly #closing = new AbortController();
  readonly #closed = this.#closing.signal;
  readonly #alarm = new Alarm();
  readonly #outages = new Map<Route, AlmanacError>();
  readonly #hasCdn: boolean;
  readonly #loops: Promise<unknown>;
  #hasCdnFailed = false;

  constructor(core: Owned<CoreFollower>, keeper: Keeper, inbox: Inbox, { almanac, cdn }: Sources) {
    this.#core = core;
    this.#keeper = keeper;
    this.#inbox = inbox;
    this.#hasCdn = cdn !== undefined;
    this.#loops = Promise.all([
      almanac && this.#followAlmanac(almanac, "snapshot"),
      almanac && this.#followAlmanac(almanac, "stopped"),
      cdn && this.#followCdn(cdn, almanac === undefined),
    ]).catch((failure: unknown) => {
      inbox.report("failed", failure);
    });
  }

  /** Drops the requests, and ends once any write has. */
  async close(): Promise<void> {
    this.#closing.abort();
    this.#alarm.ring();
    await this.#loops;
  }

  async #followAlmanac(almanac: Almanac, route: Route): Promise<void> {
    const pace = new Pace();
    let isAnswered = false;
    while (!this.#isClosed()) {
      const asked = new Stopwatch();
      const earlier = this.#version(route);
      // A node that hangs looks like one that holds a long poll. With a CDN to turn to, it must first answer a short one.
      const waitSeconds = isAnswered || !this.#hasCdn ? almanac.waitSeconds : 0;
      const failure = await pace.attempt(async () => {
        const answer = await this.#ask(almanac, route, waitSeconds);
        await (route === "snapshot" ? this.#keeper.takeSnapshot(answer) : this.#keeper.takeStops(answer));
      });
      if (this.#isClosed()) return;
      isAnswered = !failure || !isAnOutage(failure);
      this.#note(route, failure);
      const isNew = this.#version(route) !== earlier;
      await this.#rest(pace.pause() ?? (isNew ? 0 : SHORTEST_POLL - asked.elapsed()));
    }
  }

  #version(route: Route): string | undefined {
    return this.#core.use((core) => (route === "snapshot" ? core.snapshotVersion() : core.stopsVersion()));
  }

  #ask(almanac: Almanac, route: Route, waitSeconds: number): Promise<Received | undefined> {
    const poll = this.#core.use((core) => (route === "snapshot" ? core.snapshotPoll() : core.stopsPoll()));
    const [parameters, etag] = parsed(poll) as [string[][], string | null];
    const query = new URLSearchParams(parameters);
    if (waitSeconds > 0) query.set("wait", String(waitSeconds));
    const name = route === "snapshot" ? almanac.name : undefined;
    return send({
      peer: "Almanac",
      url: `${almanac.url}/${route}?${query.toString()}`,
      headers: { authorization: almanac.authorization, "if-none-match": etag, "almanac-server": name },
      cache: "no-store",
      waitSeconds,
      patience: this.#hasCdn && !this.#hasCdnFailed ? PATIENCE : undefined,
      signal: this.#closed,
    });
  }

  /** Reports a poll's failure, or turns to the CDN. An outage that the CDN covers is reported once. */
  #note(route: Route, failure: AlmanacError | undefined): void {
    if (failure && this.#hasCdn && isAnOutage(failure)) {
      if (route === "snapshot" && !this.#outages.has(route)) this.#inbox.report("failed", extended(failure, "reading from the CDN"));
      this.#outages.set(route, failure);
      this.#alarm.ring();
      return;
    }
    this.#outages.delete(route);
    // A proxy may not pass on the route for stop messages. Stops still arrive in snapshots.
    if (!failure || (route === "stopped" && failure instanceof Refusal && failure.status === 404)) return;
    this.#inbox.report(route === "snapshot" ? "failed" : "stopsFailed", failure);
  }

  async #followCdn(cdn: Cdn, isAlone: boolean): Promise<void> {
    const pace = new Pace();
    const downloadPace = new Pace();
    let download: Promise<void> | undefined;
    for (;;) {
      await this.#alarm.sleep(() => (isAlone || this.#outages.size > 0 || this.#isClosed() ? 0 : Infinity));
      if (this.#isClosed()) break;
      const failure = await pace.attempt(async () => {
        const wanted = await this.#readPointer(cdn);
        // Otherwise the snapshot would put on the air what the pointer knows to be stopped.
        if (wanted.stops_are_ahead) await this.#takeStops(cdn, wanted.stops);
        // A snapshot is downloaded beside this loop, so that the next stop does not wait for it.
        download ??= this.#download(cdn, wanted, downloadPace).finally(() => (download = undefined));
        if (!wanted.stops_are_ahead) await this.#takeStops(cdn, wanted.stops);
      });
      this.#hasCdnFailed = failure !== undefined;
      if (failure) this.#reportCdn(failure);
      // The spread keeps a fleet that lost Almanac at one instant from asking in step.
      await this.#rest(pace.pause() ?? CDN_INTERVAL * (0.9 + 0.1 * Math.random()));
    }
    await download;
  }

  async #readPointer(cdn: Cdn): Promise<CdnWanted> {
    const path = this.#core.use((core) => core.cdnPointer());
    const pointer = await cdn.pointer(path, this.#closed);
    return parsed(this.#core.use((core) => core.wantedFromCdn(pointer, Date.now()))) as CdnWanted;
  }

  async #takeStops(cdn: Cdn, stops: CdnObject | null): Promise<void> {
    if (!stops) return;
    try {
      await this.#keeper.takeStops(await cdn.fetch(stops, this.#closed));
    } catch (failure) {
      // Either a later message has come meanwhile, or this one is applied and the download tries to save it again.
      if (!(failure instanceof AlmanacError && (failure.code === "stale" || failure.code === "disk"))) throw failure;
    }
  }

  async #download(cdn: Cdn, { snapshot, has_snapshot }: CdnWanted, pace: Pace): Promise<void> {
    const failure = await pace.attempt(async () => {
      await this.#keeper.takeSnapshot(snapshot ? await cdn.fetch(snapshot, this.#closed) : undefined);
      if (!has_snapshot) throw new AlmanacError("unreachable", "the CDN has no snapshot of this audience yet");
    });
    if (failure) this.#reportCdn(failure);
    await this.#rest(pace.pause() ?? 0);
  }

  #reportCdn(failure: AlmanacError): void {
    const outage = this.#outages.get("snapshot");
    const isUnread = failure.code === "unreachable" || failure.code === "refused";
    this.#inbox.report("failed", outage && isUnread ? extended(outage, `and ${failure.message}`) : failure);
  }

  #rest(milliseconds: number): Promise<void> {
    const since = new Stopwatch();
    return this.#alarm.sleep(() => (this.#isClosed() ? 0 : milliseconds - since.elapsed()));
  }

  #isClosed(): boolean {
    return this.#closed.aborted;
  }
}

/** A refusal of the token or the audience is no outage. Someone has to act on it, and the CDN would hide it from them. */
function isAnOutage(failure: AlmanacError): boolean {
  if (!(failure instanceof Refusal)) return failure.code === "unreachable";
  // Some proxies answer so when no node is behind them.
  if (failure.status === 403 || failure.status === 404) return !failure.isAlmanacs;
  return failure.status === 408 || failure.status === 429 || failure.status >= 500;
}

function extended(failure: AlmanacError, more: string): AlmanacError {
  const message = `${failure.message}; ${more}`;
  if (failure instanceof Refusal) return new Refusal(failure.status, failure.retryAfter, message, failure.isAlmanacs);
  return new AlmanacError(failure.code, message);
}
