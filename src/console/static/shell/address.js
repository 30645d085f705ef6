import { currentRoute } from "./routes.js";

/** The `?params` of the address as it is at this moment. A view's `route` has those it began with. */
export const addressParams = () => currentRoute().params;

/**
 * Keeps a view's state in the address, without building the view again. An empty value removes its
 * name, and names that are not given stay. With `push`, Back returns to the state before.
 * The window gets `address-kept`, since the browser sends no `hashchange`.
 */
export function keepInAddress(values, { push = false } = {}) {
  const params = addressParams();
  for (const [name, value] of Object.entries(values)) {
    if (value || value === 0) params.set(name, value);
    else params.delete(name);
  }
  const address = (location.hash.split("?")[0] || "#/new") + (params.size ? `?${params}` : "");
  if (address === location.hash) return;
  history[push ? "pushState" : "replaceState"](null, "", address);
  dispatchEvent(new Event("address-kept"));
}
