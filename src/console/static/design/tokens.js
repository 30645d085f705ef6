import { css } from "../vendor/lit.js";

/** Every element declares these, so each works alone. `--workstead-*` are the embedder's. */
export const tokens = css`
  :host {
    --accent: var(--workstead-accent, light-dark(#0f6e63, #5ccbb9));
    --on-accent: var(--workstead-on-accent, light-dark(#fff, #082420));
    --surface: var(--workstead-surface, light-dark(#fff, #1a1d1d));
    --text: var(--workstead-text, light-dark(#1c2221, #e8ebea));
    --muted: var(--workstead-muted, light-dark(#59625f, #a0a9a6));
    --border: var(--workstead-border, light-dark(#e1e4e2, #313736));
    --danger: var(--workstead-danger, light-dark(#b3261e, #ff9c92));
    --warning: light-dark(#824d00, #ebbd66);
    --success: light-dark(#1c6b35, #7fd497);
    --sunken: color-mix(in srgb, var(--text) 3.5%, var(--surface));
    --hover: color-mix(in srgb, var(--text) 7%, var(--surface));
    --border-strong: color-mix(in srgb, var(--text) 26%, var(--surface));
    --accent-soft: color-mix(in srgb, var(--accent) 11%, var(--surface));
    --danger-soft: color-mix(in srgb, var(--danger) 9%, var(--surface));
    --marked: light-dark(#fbe9a7, #5c4a12);
    --warning-soft: light-dark(#fdf4e0, #33291a);
    --success-soft: color-mix(in srgb, var(--success) 11%, var(--surface));
    --shadow: 0 1px 2px #0000000f, 0 10px 32px light-dark(#1c22211f, #00000080);

    --font: var(
      --workstead-font,
      system-ui,
      -apple-system,
      "Segoe UI",
      "PingFang SC",
      "Microsoft YaHei",
      "Noto Sans CJK SC",
      sans-serif
    );
    --mono: ui-monospace, "SF Mono", Menlo, Consolas, monospace;
    --text-xs: 12px;
    --text-sm: 13px;
    --text-md: 14px;
    --text-lg: 16px;
    --text-xl: 22px;
    --text-2xl: 28px;

    --space-1: 4px;
    --space-2: 8px;
    --space-3: 12px;
    --space-4: 16px;
    --space-5: 24px;
    --space-6: 32px;
    --space-7: 48px;
    --control: 34px;
    --radius: var(--workstead-radius, 8px);
    --radius-lg: calc(var(--radius) * 1.5);
  }
`;
