// Calls the HTTP API. A refusal becomes an Error with the server's own words.

export async function ask(endpoint, parameters = [], body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${endpoint}?${new URLSearchParams(parameters)}`, options).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const answer = await response.json().catch(() => ({ error: `The server answered with status ${response.status}.` }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Wraps an async function so that it can tell whether a later call has overtaken it.
export function latestOnly(run) {
  let calls = 0;
  return (...values) => {
    const call = ++calls;
    return run(() => call === calls, ...values);
  };
}
