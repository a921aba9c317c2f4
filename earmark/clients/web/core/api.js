// One user's REST routes.

const PAGE = 500;
const PATIENCE_MS = 60_000;
const PROBE_MS = 5000;
const UNREACHABLE = "The server cannot be reached. Check that it is running, then try again.";

export class ApiError extends Error {
  /** `status` is 0 when no answer came. */
  constructor(status, message) {
    super(message);
    this.name = "ApiError";
    this.status = status;
  }

  /** Whether the server is away. A proxy in front of it says so with 502 or 504. */
  get away() {
    return [0, 502, 504].includes(this.status);
  }
}

/** A template tag for routes: the values are escaped, as ids may hold any character. */
export function route(parts, ...values) {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export class Api {
  constructor(user, key) {
    this.user = user;
    this.key = key;
  }

  url(path) {
    return new URL(route`v1/users/${this.user}` + path, document.baseURI);
  }

  get(path, patience = PATIENCE_MS) {
    return this.send("GET", path, undefined, AbortSignal.timeout(patience));
  }

  /** Resolves if the server answers promptly and lets this page in. */
  probe() {
    return this.get("/settings", PROBE_MS);
  }

  /** Null if there is no such thing. */
  async find(path) {
    try {
      return await this.get(path);
    } catch (error) {
      if (error instanceof ApiError && error.status === 404) return null;
      throw error;
    }
  }

  /** `{items, more}`: the newest `wanted` of a list under `/console/`, newest first. */
  async latest(kind, filter, wanted) {
    const items = [];
    for (;;) {
      const query = new URLSearchParams(filter);
      query.set("offset", items.length);
      query.set("limit", Math.min(wanted - items.length, PAGE));
      const page = await this.get(`/console/${kind}?${query}`);
      items.push(...(kind === "turns" ? page.items.reverse() : page.items));
      if (!page.more || items.length >= wanted) return { items, more: page.more };
    }
  }

  /** Every page of a list. */
  async all(path) {
    const url = this.url(path);
    url.searchParams.set("limit", PAGE);
    const items = [];
    for (;;) {
      const page = await this.get(url);
      items.push(...page.items);
      if (!page.next) return items;
      url.searchParams.set("cursor", page.next);
    }
  }

  async send(method, path, body, signal) {
    const response = await this.fetch(method, path, body, signal);
    if (response.status === 204) return null;
    return JSON.parse(await response.text().catch(unreachable));
  }

  /** Posts a file. Unlike fetch, XMLHttpRequest tells what share of it has gone. */
  upload(path, file, onProgress) {
    const request = new XMLHttpRequest();
    request.open("POST", this.url(path));
    request.responseType = "json";
    if (this.key) request.setRequestHeader("Authorization", `Bearer ${this.key}`);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    return new Promise((resolve, reject) => {
      request.onerror = () => reject(new ApiError(0, UNREACHABLE));
      request.onload = () => {
        if (request.status === 200) resolve(request.response);
        else reject(refusal(request, request.response));
      };
      request.send(file);
    });
  }

  /** `path` is one of the user's routes, or a URL. `body` is a file, or is sent as JSON. */
  async fetch(method, path, body, signal) {
    const headers = this.key ? { Authorization: `Bearer ${this.key}` } : {};
    const asIs = body === undefined || body instanceof Blob;
    if (!asIs) headers["Content-Type"] = "application/json";
    const request = { method, headers, signal, body: asIs ? body : JSON.stringify(body) };
    const url = path instanceof URL ? path : this.url(path);
    const response = await fetch(url, request).catch(unreachable);
    if (response.ok) return response;
    const json = response.headers.get("Content-Type")?.includes("json");
    throw refusal(response, json ? await response.json() : null);
  }
}

function unreachable() {
  throw new ApiError(0, UNREACHABLE);
}

/** A proxy in front of the server answers with a page of its own, and so with no message. */
function refusal({ status, statusText }, body) {
  return new ApiError(
    status,
    body?.error?.message ?? `The server answered ${status} ${statusText}`,
  );
}
