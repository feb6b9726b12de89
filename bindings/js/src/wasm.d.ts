// bundle.js puts the module in the script, so that there is no second file for a bundler to lose.
declare module "#wasm" {
  const base64: string;
  export default base64;
}
