import { css } from "../vendor/lit.js";

/** The lists on a project's page. */
export const sectionStyles = css`
  .divided > li {
    min-height: 44px;
    padding-block: 0;
  }
  li > .icon {
    color: var(--muted);
  }
  .base {
    max-width: 35%;
  }
  .state {
    padding: var(--space-3) var(--space-4);
  }
`;
