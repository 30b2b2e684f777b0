// The vendored script defines this global.
declare const dagre: typeof import("@dagrejs/dagre");
