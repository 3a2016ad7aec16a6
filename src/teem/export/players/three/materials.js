// The materials that pose and paint a body: in GLSL for WebGLRenderer, and as nodes for WebGPURenderer.
// They only mix texels of the pose table. Which texels, and by how much, is worked out in troupe.js.
import * as THREE from "three";

/** @typedef {[colors: THREE.Texture, dye: THREE.Texture] | undefined} Coat */

const VARYINGS = `
centroid varying vec4 paint_and_translucency;
varying vec4 coat_places;
flat varying vec3 dye_color;`;

const VERTEX_HEAD = `${VARYINGS}
uniform highp sampler2D pose_table;
attribute vec2 texels;
attribute vec3 dye, own_color;
attribute vec4 coat_uvs, shared_color, place_and_size, turn, poses, weights;

vec3 posed(int column) {
  int width = textureSize(pose_table, 0).x;
  vec3 own = vec3(0.0);
  for (int each = 0; each < 4; each++) {
    int index = int(texels.x) + int(texels.y) * int(poses[each]) + column;
    own += weights[each] * texelFetch(pose_table, ivec2(index % width, index / width), 0).xyz;
  }
  return own + 2.0 * cross(turn.xyz, cross(turn.xyz, own) + turn.w * own);
}`;

const VERTEX_PLACE = `
paint_and_translucency = shared_color + vec4(dye * own_color, 0.0);
coat_places = coat_uvs;
dye_color = own_color;
vec3 from_center = posed(0) * place_and_size.w;
vec3 transformed = place_and_size.xyz + from_center;`;

// The small offset is added in the camera's frame, where it loses no precision.
const VERTEX_PROJECTION = `
vec4 mvPosition = modelViewMatrix * vec4(place_and_size.xyz, 1.0) + modelViewMatrix * vec4(from_center, 0.0);
gl_Position = projectionMatrix * mvPosition;`;

const FRAGMENT_HEAD = `${VARYINGS}
uniform sampler2D coat_colors, coat_dye;`;

// An animal shows the shared color plus the dye times its own. They are added in sRGB.
const FRAGMENT_PAINT = `
vec3 paint = paint_and_translucency.rgb;
#ifdef HAS_COAT
  vec2 coat_place = gl_FrontFacing ? coat_places.xy : coat_places.zw;
  vec4 coat = texture2D(coat_colors, coat_place);
  paint = coat.rgb + texture2D(coat_dye, coat_place).rgb * dye_color;
  if (coat.a < 0.5) discard;
#endif
paint = clamp(paint, 0.0, 1.0);
diffuseColor.rgb *= mix(pow((paint + 0.055) / 1.055, vec3(2.4)), paint / 12.92, lessThan(paint, vec3(0.04045)));`;

// What a translucency has beyond 1 is light of its own, which takes the place of the scene's.
const FRAGMENT_GLOW = `
#include <emissivemap_fragment>
float glow = max(paint_and_translucency.a - 1.0, 0.0);
totalEmissiveRadiance += diffuseColor.rgb * glow;
diffuseColor.rgb *= max(1.0 - glow, 0.0);`;

// The sun shines through wings and fins.
const FRAGMENT_BACKLIGHT = `
#include <lights_fragment_end>
#if NUM_DIR_LIGHTS > 0
  vec3 from_behind = directionalLights[0].color * max(-dot(normal, directionalLights[0].direction), 0.0);
  reflectedLight.directDiffuse += from_behind * paint_and_translucency.a * BRDF_Lambert(diffuseColor.rgb);
#endif`;

/**
 * Has one of three.js's own materials pose and paint a body.
 * @template {THREE.Material} Material
 * @param {Material} material
 * @param {THREE.DataTexture} table
 * @param {Coat} coat
 */
export function withGlsl(material, table, coat) {
  material.side = THREE.DoubleSide;
  material.defines = { ...material.defines };
  if (coat) material.defines.HAS_COAT = "";
  else delete material.defines.HAS_COAT;
  material.onBeforeCompile = (shader) => {
    const textures = { pose_table: table, coat_colors: coat?.[0], coat_dye: coat?.[1] };
    for (const [name, value] of Object.entries(textures)) shader.uniforms[name] = { value };
    shader.vertexShader = shader.vertexShader
      .replace("void main() {", `${VERTEX_HEAD}\nvoid main() {`)
      .replace("#include <beginnormal_vertex>", "vec3 objectNormal = posed(1);")
      .replace("#include <begin_vertex>", VERTEX_PLACE)
      .replace("#include <project_vertex>", VERTEX_PROJECTION);
    shader.fragmentShader = shader.fragmentShader
      .replace("void main() {", `${FRAGMENT_HEAD}\nvoid main() {`)
      .replace("#include <map_fragment>", FRAGMENT_PAINT)
      .replace("#include <emissivemap_fragment>", FRAGMENT_GLOW)
      .replace("#include <lights_fragment_end>", FRAGMENT_BACKLIGHT);
  };
  return material;
}

/**
 * @param {any} webgpu The module "three/webgpu", whose nodes have no types that can be checked.
 * @param {THREE.DataTexture} table
 * @param {Coat} coat
 * @returns {THREE.MeshStandardMaterial}
 */
export function nodeMaterial({ MeshStandardNodeMaterial, PhysicalLightingModel, TSL }, table, coat) {
  const { attribute, frontFacing, int, ivec2, texture, textureLoad } = TSL;
  const [texels, turn, place] = [attribute("texels"), attribute("turn"), attribute("place_and_size")];
  const [shared, color, uvs] = [attribute("shared_color"), attribute("own_color"), attribute("coat_uvs")];
  const width = int(table.image.width);
  const posed = (/** @type {number} */ column) => {
    const terms = [..."xyzw"].map((each) => {
      const pose = int(attribute("poses")[each]);
      const index = int(texels.x).add(int(texels.y).mul(pose)).add(column).toVar();
      return textureLoad(table, ivec2(index.mod(width), index.div(width))).xyz.mul(
        attribute("weights")[each],
      );
    });
    const own = terms.reduce((sum, term) => sum.add(term)).toVar();
    return own.add(turn.xyz.cross(turn.xyz.cross(own).add(own.mul(turn.w))).mul(2));
  };

  const material = new MeshStandardNodeMaterial({ side: THREE.DoubleSide });
  material.positionNode = TSL.Fn(() => {
    TSL.normalLocal.assign(posed(1));
    return place.xyz.add(posed(0).mul(place.w));
  })();
  let paint = shared.rgb.add(attribute("dye").mul(color));
  if (coat) {
    const coatPlace = TSL.mix(uvs.zw, uvs.xy, TSL.float(frontFacing));
    const [colors, dye] = coat.map((each) => texture(each, coatPlace));
    paint = colors.rgb.add(dye.rgb.mul(color));
    material.maskNode = colors.a.greaterThanEqual(0.5);
  }
  const albedo = TSL.sRGBTransferEOTF(paint.clamp()).mul(TSL.materialColor.rgb);
  // It is found at the vertices, since multisampling can carry a wing's translucency past 1.
  const glow = TSL.varying(shared.a.sub(1).max(0)).max(0);
  material.colorNode = albedo.mul(glow.oneMinus().max(0));
  material.emissiveNode = albedo.mul(glow).add(TSL.materialEmissive);

  class Backlit extends PhysicalLightingModel {
    direct(/** @type {any} */ light, /** @type {any} */ builder) {
      super.direct(light, builder);
      const fromBehind = light.lightColor.mul(TSL.normalView.dot(light.lightDirection).negate().max(0));
      const through = fromBehind.mul(shared.a).mul(TSL.diffuseColor.rgb).div(Math.PI);
      light.reflectedLight.directDiffuse.addAssign(through);
    }
  }
  material.setupLightingModel = () => new Backlit();
  return material;
}
