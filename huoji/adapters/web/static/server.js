import { host } from "./host.js";

const PATIENCE = 40_000;

// A refusal is thrown as an error with its `status`.
export async function call(path, options = {}) {
  const headers = { ...options.headers, ...(host.kept.token && { "Huoji-Visitor": host.kept.token }) };
  const response = await fetch(`/chat/${path}`, { ...options, headers, signal: AbortSignal.timeout?.(options.patience ?? PATIENCE) });
  if (!response.ok) throw Object.assign(new Error(response.statusText), { status: response.status });
  return response;
}

// A picture or a link cannot send the visitor's token itself.
export async function addressOf(path) {
  return URL.createObjectURL(await (await call(path, { patience: 5 * PATIENCE })).blob());
}

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
