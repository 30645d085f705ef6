import { html } from "../vendor/lit.js";

const MINUTE_MS = 60_000;

/** The field knows no time zone, so it gets the local time. */
function fieldValue(time) {
  const date = new Date(time || NaN);
  if (Number.isNaN(date.getTime())) return "";
  return new Date(date - date.getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 16);
}

/** Calls `change` with a time in UTC once one is complete, or with null once it is emptied. */
export function timeField(time, change) {
  const read = ({ target }) =>
    target.validity.valid && change(target.value ? new Date(target.value).toISOString() : null);
  return html`
    <input
      type="datetime-local"
      min="2000-01-01T00:00"
      max="9999-01-01T00:00"
      .value=${fieldValue(time)}
      @change=${read}
    />
  `;
}
