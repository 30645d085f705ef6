import { formatTime } from "../i18n/format.js";
import { positionOf } from "./event-log.js";
import { t } from "./strings.js";

/*
 * A moment has `at`, the position or time that the address gives, and `position`, that of the last
 * event which it includes. It has `event` if `at` names one. Null is the present.
 */

export const isPosition = (at) => /^\d+$/.test(at);

export const momentOf = (event) => ({ at: event.position, position: positionOf(event), event });

/** The server places a time in the log, since its clock may have been set back. */
export async function findMoment(log, at) {
  const last = await log.lastAt(at);
  if (last?.position === at) return momentOf(last);
  return { at, position: last ? positionOf(last) : 0 };
}

export const isAfter = (event, moment) => Boolean(moment) && positionOf(event) > moment.position;

export const isBefore = (event, moment) => !isAfter(event, moment) && event.position !== moment?.at;

export function describe(moment) {
  if (!moment) return t("now");
  const { at, event } = moment;
  if (event) return t("afterEvent", { time: formatTime(event.time, "medium"), position: at });
  return isPosition(at) ? t("atPosition", { position: at }) : formatTime(at, "medium");
}
