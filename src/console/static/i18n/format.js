import { language } from "./language.js";

const SIZE_UNITS = ["B", "KB", "MB", "GB", "TB"];

export function formatSize(bytes) {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), SIZE_UNITS.length - 1);
  const amount = (bytes / 1024 ** power).toLocaleString(language(), { maximumFractionDigits: 1 });
  return `${amount} ${SIZE_UNITS[power]}`;
}

export function formatTime(time, timeStyle = "short") {
  return new Date(time).toLocaleString(language(), { dateStyle: "medium", timeStyle });
}

export const formatDay = (time) =>
  new Date(time).toLocaleDateString(language(), { dateStyle: "full" });

export const formatTimeOfDay = (time) => new Date(time).toLocaleTimeString(language());

export const formatCount = (count) => count.toLocaleString(language());
