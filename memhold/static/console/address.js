// A place in the console is its address. It sits after the "#", which keeps search text out of proxies' logs.

/** @param {string} screen @param {Record<string, string | null | undefined>} values Empty ones are left out. */
export function address(screen, values = {}) {
  const query = new URLSearchParams(Object.entries(values).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return `#/${screen}${query.size ? `?${query}` : ""}`;
}

export function here() {
  const [screen, ...query] = location.hash.slice(2).split("?");
  return { screen, values: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

/** Read the screen again, and forget any list kept for the way back. */
export const reload = () => dispatchEvent(new Event("reload"));

/** @param {string} target */
export function go(target) {
  if (target === location.hash) reload();
  else location.hash = target;
}

/** @param {Workspace} workspace @param {string} id */
export const memoryAddress = (workspace, id) => address("memory", { workspace: workspace.workspace_id, id });
