const COOKIE = 'skein-theme';
const YEAR_SECONDS = 365 * 86_400;

const { dataset } = document.documentElement;

export function restoreTheme(): void {
  const [, theme] = new RegExp(`(?:^|; )${COOKIE}=(light|dark)`).exec(document.cookie) ?? [];
  if (theme) dataset['theme'] = theme;
}

/** The choice is kept in a cookie, because each run of the plugin takes another port, and only cookies span ports. */
export function switchTheme(): void {
  const dark = dataset['theme'] ? dataset['theme'] === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset['theme'] = dark ? 'light' : 'dark';
  document.cookie = `${COOKIE}=${dataset['theme']}; Max-Age=${YEAR_SECONDS}; SameSite=Strict`;
}
