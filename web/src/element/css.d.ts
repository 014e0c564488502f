// The build gives a style sheet's minified text to the module that imports it.

declare module "*.css" {
  const text: string;
  export default text;
}
