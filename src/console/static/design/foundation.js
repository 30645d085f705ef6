import { css } from "../vendor/lit.js";

/** Type, layout and surfaces. */
export const foundation = css`
  :host {
    display: block;
    min-width: 0;
    color: var(--text);
    font: var(--text-md) / 1.5 var(--font);
  }
  *,
  ::before,
  ::after {
    box-sizing: border-box;
  }
  :host([hidden]),
  [hidden] {
    display: none !important;
  }
  :focus-visible {
    outline: 2px solid var(--accent);
    outline-offset: 1px;
  }
  [tabindex="-1"]:focus-visible {
    outline: none;
  }
  h1,
  h2,
  h3,
  p,
  ul,
  ol,
  dl,
  dd,
  pre {
    margin: 0;
  }
  h1,
  h2,
  h3 {
    font-weight: 600;
    line-height: 1.3;
    overflow-wrap: anywhere;
  }
  h1 {
    font-size: var(--text-xl);
    letter-spacing: -0.015em;
  }
  h2 {
    font-size: var(--text-lg);
  }
  h3 {
    font-size: var(--text-md);
  }
  a {
    color: var(--accent);
  }
  code,
  pre,
  .mono {
    font: var(--text-xs) / 1.7 var(--mono);
  }
  mark {
    border-radius: 2px;
    background: var(--marked);
    color: var(--text);
  }
  .icon {
    flex: none;
    width: 16px;
    height: 16px;
    fill: none;
    stroke: currentColor;
    stroke-width: 1.75;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  a.plain:not(:hover) {
    color: inherit;
    text-decoration: none;
  }
  .muted {
    color: var(--muted);
  }
  .small {
    font-size: var(--text-sm);
  }
  .truncate {
    min-width: 0;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .visually-hidden {
    position: absolute;
    width: 1px;
    height: 1px;
    overflow: hidden;
    clip-path: inset(50%);
    white-space: nowrap;
  }

  .row {
    display: flex;
    align-items: center;
    gap: var(--space-2);
    min-width: 0;
  }
  .wrap {
    flex-wrap: wrap;
  }
  .grow {
    flex: 1;
    min-width: 0;
  }
  .stack {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    align-content: start;
    gap: var(--space-4);
  }
  .stack.tight {
    gap: var(--space-2);
  }
  .actions {
    display: flex;
    flex-wrap: wrap;
    justify-content: flex-end;
    gap: var(--space-2);
  }
  .page {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-5);
    max-width: 1040px;
    margin-inline: auto;
    padding: var(--space-6);
  }
  .page-header {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: space-between;
    gap: var(--space-3);
  }
  .page-header p {
    margin-top: var(--space-1);
    color: var(--muted);
  }
  @media (max-width: 760px) {
    .page {
      gap: var(--space-4);
      padding: var(--space-4);
    }
  }

  .card {
    border: 1px solid var(--border);
    border-radius: var(--radius-lg);
    background: var(--surface);
  }
  [data-dropping] {
    outline: 2px dashed var(--accent);
    outline-offset: -2px;
    background: var(--accent-soft);
  }
  .list {
    padding: 0;
    list-style: none;
  }
  .divided > li {
    gap: var(--space-3);
    padding: var(--space-3) var(--space-4);
  }
  .divided > li + li {
    border-top: 1px solid var(--border);
  }
  .badge,
  .notice {
    background: var(--tone-soft);
    color: var(--tone);
  }
  :where(.badge, .notice) {
    --tone: var(--muted);
    --tone-soft: var(--hover);
  }
  .accent {
    --tone: var(--accent);
    --tone-soft: var(--accent-soft);
  }
  .success {
    --tone: var(--success);
    --tone-soft: var(--success-soft);
  }
  .warning {
    --tone: var(--warning);
    --tone-soft: var(--warning-soft);
  }
  .danger {
    --tone: var(--danger);
    --tone-soft: var(--danger-soft);
  }
  .badge {
    display: inline-flex;
    flex: none;
    align-items: center;
    gap: var(--space-1);
    padding: 1px var(--space-2);
    border-radius: 99px;
    font-size: var(--text-xs);
    font-weight: 500;
  }
  .badge .icon {
    width: 12px;
    height: 12px;
  }
  .notice {
    display: flex;
    align-items: center;
    gap: var(--space-3);
    padding: var(--space-3) var(--space-4);
    border-radius: var(--radius);
    overflow-wrap: anywhere;
  }

  .state {
    display: grid;
    justify-items: center;
    gap: var(--space-2);
    padding: var(--space-7) var(--space-4);
    color: var(--muted);
    text-align: center;
  }
  .state > .icon {
    width: 44px;
    height: 44px;
    padding: 11px;
    border-radius: var(--radius-lg);
    background: var(--hover);
  }
  .state strong {
    color: var(--text);
    font-weight: 600;
  }
  .state p {
    max-width: 44ch;
  }
  .spinner {
    flex: none;
    width: 16px;
    height: 16px;
    border: 2px solid var(--border-strong);
    border-top-color: transparent;
    border-radius: 50%;
  }
  @media (prefers-reduced-motion: no-preference) {
    .spinner {
      animation: spin 0.8s linear infinite;
    }
  }
  @keyframes spin {
    to {
      rotate: 1turn;
    }
  }
`;
