// One request, to Almanac or to a CDN.

import { LARGEST_BODY, type Received } from "./arguments.js";
import { AlmanacError, causedBy } from "./errors.js";

/** How many milliseconds an answer may take, besides any wait that was asked for. */
const TIMEOUT = 20_000;
const CDN_TIMEOUT = 60_000;

const LONGEST_RETRY_AFTER = 600_000;

/** An answer that is neither 200 nor 304. */
export class Refusal extends AlmanacError {
  constructor(
    readonly status: number,
    /** The milliseconds that `Retry-After` asks for, or 0. */
    readonly retryAfter: number,
    message: string,
    /** Whether Almanac itself refused, and not a proxy before it. */
    readonly isAlmanacs: boolean,
  ) {
    super("refused", message);
  }
}

export interface Request {
  /** Who is asked, for messages. They never show the URL, whose query may be a secret. */
  peer: "Almanac" | "the CDN";
  url: string;
  /** Those with no value are left out. */
  headers: Record<string, string | null | undefined>;
  /** With a body, it is a POST. */
  body?: string;
  cache: RequestCache;
  waitSeconds?: number;
  /** How many milliseconds the answer may take to begin, besides the wait. */
  patience?: number | undefined;
  signal: AbortSignal;
}

/** The answer, or undefined if nothing has changed. `fetch` has undone any `Content-Encoding`. */
export async function send(request: Request): Promise<Received | undefined> {
  const { response, body } = await exchange(request);
  const header = (name: string): string => response.headers.get(name) ?? "";
  if (response.status === 304) return undefined;
  if (response.status === 200) return { body, signatures: header("almanac-signature"), etag: header("etag") };
  // An object store's refusal can quote the request's signature.
  const why = request.peer === "Almanac" ? detail(body) : "check the credentials, and that this audience is published";
  const message = `${request.peer} answered ${response.status}: ${why}`;
  throw new Refusal(response.status, retryAfter(header("retry-after")), message, isAlmanacs(body));
}

/** Undoes gzip. The first bytes decide, since a CDN may already have done so. */
export async function gunzipped(body: Uint8Array): Promise<Uint8Array> {
  if (body[0] !== 0x1f || body[1] !== 0x8b) return body;
  try {
    return await readWhole(new Blob([body as BlobPart]).stream().pipeThrough(new DecompressionStream("gzip")));
  } catch (cause) {
    throw causedBy("unreadable", "the snapshot cannot be read", cause);
  }
}

async function exchange(request: Request): Promise<{ response: Response; body: Uint8Array }> {
  const { peer, url, body = null, cache, waitSeconds = 0, patience = TIMEOUT, signal } = request;
  // `AbortSignal.any` would do this, but Node 20 keeps each such signal for as long as the longest-lived of its sources.
  const attempt = new AbortController();
  const abort = (): void => {
    attempt.abort(new Error(signal.aborted ? "the request was dropped" : "it did not answer in time"));
  };
  const untilItBegins = setTimeout(abort, waitSeconds * 1000 + patience);
  const untilItEnds = setTimeout(abort, waitSeconds * 1000 + (peer === "Almanac" ? TIMEOUT : CDN_TIMEOUT));
  signal.addEventListener("abort", abort);
  try {
    signal.throwIfAborted();
    const headers = Object.entries(request.headers).filter((header): header is [string, string] => Boolean(header[1]));
    const method = body === null ? "GET" : "POST";
    // A CDN is not trusted, so it cannot send a game server to another address.
    const redirect = peer === "Almanac" ? "follow" : "error";
    const response = await fetch(url, { method, headers, body, cache, redirect, credentials: "omit", signal: attempt.signal });
    clearTimeout(untilItBegins);
    return { response, body: response.body ? await readWhole(response.body) : new Uint8Array() };
  } catch (cause) {
    throw causedBy("unreachable", `could not reach ${peer}`, cause);
  } finally {
    clearTimeout(untilItBegins);
    clearTimeout(untilItEnds);
    signal.removeEventListener("abort", abort);
  }
}

async function readWhole(stream: ReadableStream<Uint8Array>): Promise<Uint8Array> {
  const reader = stream.getReader();
  const chunks: Uint8Array[] = [];
  let length = 0;
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    chunks.push(read.value);
    length += read.value.length;
    if (length > LARGEST_BODY) {
      await reader.cancel();
      throw new Error(`the body is over ${LARGEST_BODY >> 20} MiB`);
    }
  }
  const whole = new Uint8Array(length);
  let offset = 0;
  for (const chunk of chunks) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  return whole;
}

/** A field of a problem document. */
function problemField(body: Uint8Array, name: "type" | "detail"): string | undefined {
  try {
    const value = (JSON.parse(new TextDecoder().decode(body)) as Record<string, unknown>)[name];
    return typeof value === "string" ? value : undefined;
  } catch {
    return undefined;
  }
}

function isAlmanacs(body: Uint8Array): boolean {
  return problemField(body, "type")?.startsWith("urn:almanac:problem:") ?? false;
}

/** The `detail` of a problem document, or the start of whatever a proxy sent instead. */
function detail(body: Uint8Array): string {
  return problemField(body, "detail") ?? new TextDecoder().decode(body).slice(0, 200).split(/\r?\n/)[0] ?? "";
}

/** The header has seconds or a date. It counts for ten minutes at most, so that a proxy's mistake silences nobody for good. */
function retryAfter(header: string): number {
  const milliseconds = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return milliseconds > 0 ? Math.min(milliseconds, LONGEST_RETRY_AFTER) : 0;
}
