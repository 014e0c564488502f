// The build gives a style sheet's or a shader's text to the module that imports it.

declare module "*.css" {
  const text: string;
  export default text;
}

declare module "*.wgsl" {
  const text: string;
  export default text;
}
