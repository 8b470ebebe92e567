// Language and theme. They are kept in cookies because those, unlike other storage, outlast a change of port.

const YEAR = 365 * 86400;
const saved = (name) => document.cookie.match(`(?:^|; )lored_${name}=(\\w+)`)?.[1];
const save = (name, value, seconds) =>
  (document.cookie = `lored_${name}=${value}; path=/; max-age=${seconds}; samesite=strict`);

/** Flips between two values. Choosing what the browser asks for goes back to following the browser. */
function choice(name, values, browsersOwn) {
  let chosen = values.find((value) => value === saved(name));
  return {
    get value() {
      return chosen ?? browsersOwn();
    },
    flip() {
      const other = values.find((value) => value !== this.value);
      chosen = other === browsersOwn() ? undefined : other;
      save(name, other, chosen ? YEAR : 0);
    },
  };
}

export const darkness = matchMedia("(prefers-color-scheme: dark)");
export const theme = choice("theme", ["light", "dark"], () => (darkness.matches ? "dark" : "light"));
export const language = choice("language", ["en", "zh"], () => (navigator.language.startsWith("zh") ? "zh" : "en"));
