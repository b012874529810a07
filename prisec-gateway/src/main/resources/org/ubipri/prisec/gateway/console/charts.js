// Draws with ECharts, on a canvas, so that nothing needs an inline style or any markup.
import { h } from "./dom.js";
import { colour, theme } from "./theme.js";

/** @typedef {import("echarts").EChartsOption} Option */

/** In the order of base.css's series, so that a family has one colour on every page. */
const FAMILIES = ["AES-CCM", "AES", "ChaCha20", "SPECK", "LEA", "Ascon", "RC6", "Twofish"];

// ECharts empties its box with innerHTML = "". No other string is let through.
Reflect.get(globalThis, "trustedTypes")?.createPolicy("default", {
  createHTML: (/** @type {string} */ markup) => (markup === "" ? markup : null),
});

/**
 * The name in base.css of a cipher's colour: its family's, and paler for a smaller key.
 * @param {string} name a cipher's, or a DTLS suite's
 */
export function colourName(name) {
  const cipher = name.replace(/^TLS_.*_AES_(\d+)_GCM.*/, "AES-$1-GCM").replace(/^TLS_.*_AES_(\d+)_CCM.*/, "AES-CCM-$1");
  const family = `series-${FAMILIES.findIndex((prefix) => cipher.startsWith(prefix)) + 1}`;
  if (/-128(-GCM)?$/.test(cipher)) return `${family}-pale`;
  return cipher.includes("-192-") ? `${family}-mid` : family;
}

/** @param {string} cipher */
export function cipherLabel(cipher) {
  const swatch = h("span", { class: "swatch", "aria-hidden": "true" });
  swatch.style.background = `var(--${colourName(cipher)})`;
  return h("span", { class: "cipher" }, swatch, cipher);
}

export function axisStyle() {
  return {
    axisLine: { show: false },
    axisTick: { show: false },
    axisLabel: { color: colour("muted"), hideOverlap: true },
    splitLine: { lineStyle: { color: colour("rule") } },
  };
}

/**
 * A chart that follows its box and the theme until the signal aborts. A table must say the same.
 * @param {string} label
 * @param {AbortSignal} signal
 */
export function chart(label, signal) {
  const element = h("div", { class: "chart", role: "img", "aria-label": label });
  /** @type {import("echarts").ECharts | undefined} */
  let instance;
  /** @type {(() => Option) | undefined} */
  let describe;

  function paint() {
    if (!describe || element.clientWidth === 0 || signal.aborted) return;
    instance ??= echarts.init(element);
    instance.resize();
    const { tooltip, ...option } = describe();
    /** @type {Option} */
    const common = {
      animation: false,
      textStyle: { fontFamily: getComputedStyle(element).fontFamily },
      grid: { left: 4, right: 20, top: 12, bottom: 4, containLabel: true },
      tooltip: {
        trigger: "axis",
        renderMode: "richText",
        confine: true,
        backgroundColor: colour("card"),
        borderColor: colour("edge"),
        textStyle: { color: colour("ink"), fontSize: 12 },
        ...tooltip,
      },
    };
    instance.setOption({ ...common, ...option }, { replaceMerge: ["series"] });
  }

  const sizes = new ResizeObserver(paint);
  sizes.observe(element);
  theme.addEventListener("change", paint, { signal });
  signal.addEventListener("abort", () => {
    sizes.disconnect();
    instance?.dispose();
  });
  return {
    element,
    /** @param {() => Option} option is asked again when the colours change */
    draw(option) {
      describe = option;
      paint();
    },
  };
}
