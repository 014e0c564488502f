// The rule that tells a control from a plain starting value, as the crate's `Setting::is_control` does.

/** @param {import("./schema.js").Setting} setting */
export const isControl = ({ range, widget }) => range !== undefined || widget !== "slider";
