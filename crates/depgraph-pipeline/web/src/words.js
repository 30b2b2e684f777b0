// Numbers and file types, for people.

const UNITS = ["B", "kB", "MB", "GB", "TB"];

/** The first whose extensions fit a file names it, and gives its colour. */
export const TYPES = Object.entries({
  image: "png jpg jpeg webp gif bmp tga tif tiff psd exr hdr dds ktx ktx2 basis svg ase aseprite tex",
  audio: "wav ogg mp3 flac opus aif aiff m4a bank bnk wem mid mod xm",
  model: "gltf glb vrm bin obj mtl fbx dae blend usd usdz mesh anim",
  scene: "tscn scn unity prefab tmx tmj tsx tsj tx tj world ldtk ldtkl",
  code: "gd cs lua js py dll so wasm gdshader shader glsl vert frag comp hlsl cginc wgsl metal slang",
  data: "json toml yaml yml xml csv txt cfg ini po tres res asset mat godot",
  other: "",
}).map(([name, extensions]) => ({ name, extensions: new Set(extensions.split(" ")) }));

/** @param {string} path */
export function typeOf(path) {
  const extension = path.slice(path.lastIndexOf(".") + 1).toLowerCase();
  return TYPES.find(({ extensions }) => extensions.has(extension))?.name ?? "other";
}

/** @param {number} bytes */
export function size(bytes) {
  let [amount, unit] = [bytes, 0];
  for (; amount >= 999.95 && unit < UNITS.length - 1; unit++) amount /= 1000;
  return `${amount.toFixed(unit > 0 ? 1 : 0)} ${UNITS[unit]}`;
}

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
