import { createTheme, type CSSVariablesResolver } from "@mantine/core";

export const theme = createTheme({
  primaryColor: "indigo",
  primaryShade: 8,
  defaultRadius: "md",
  respectReducedMotion: true,
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "1.5rem" }, h2: { fontSize: "1.05rem" }, h3: { fontSize: "0.95rem" } },
  },
  components: {
    Modal: { defaultProps: { size: "lg", closeButtonProps: { "aria-label": "Close" } } },
    InputWrapper: { defaultProps: { inputWrapperOrder: ["label", "input", "error", "description"] } },
    Menu: { defaultProps: { position: "bottom-end", withInitialFocusPlaceholder: false, shadow: "md" } },
  },
});

// The library's own lack the contrast that WCAG AA asks for.
export const colors: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-dimmed": "#5c636b",
    "--mantine-color-error": "#b42318",
    "--mantine-color-red-filled": "#c92a2a",
    "--mantine-color-red-light": "#fff0f0",
    "--mantine-color-indigo-light": "#edf2ff",
    "--mantine-color-indigo-light-hover": "#dbe4ff",
    "--good": "#1a7032",
    "--bad": "#b42318",
    "--busy": "#1859a8",
    "--wary": "#8a4b00",
    "--sunken": "#f6f7f9",
    "--series-0": "#3b5bdb",
    "--series-1": "#d9600b",
    "--series-2": "#0b8a6a",
    "--series-3": "#b5399a",
    "--series-4": "#1587b8",
    "--series-5": "#8f7300",
    "--series-rest": "#7c838b",
  },
  dark: {
    "--mantine-color-dimmed": "#a9adb3",
    "--mantine-color-error": "#ff9c94",
    "--mantine-color-red-filled": "#c92a2a",
    "--mantine-color-red-light": "#3d2426",
    "--mantine-color-yellow-light": "#3a3020",
    "--mantine-color-anchor": "#9db0ff",
    "--good": "#74d98b",
    "--bad": "#ff9c94",
    "--busy": "#8ec5ff",
    "--wary": "#ffc46b",
    "--sunken": "#1b1b1d",
    "--series-0": "#8199ff",
    "--series-1": "#ffa35c",
    "--series-2": "#45cfa5",
    "--series-3": "#ef8fd8",
    "--series-4": "#6fd0f5",
    "--series-5": "#e3cf57",
    "--series-rest": "#8f959c",
  },
});
