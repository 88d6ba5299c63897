/** How SVG and MathML spell the names that the tokenizer lower-cased. The tree applies these when a name is read. */
import { words } from '../../util/ascii.js';
import { Namespace } from './layout.js';

function byLowerCase(list: string): ReadonlyMap<string, string> {
  return new Map(words(list).map((name) => [name.toLowerCase(), name]));
}

const SVG_ELEMENTS = byLowerCase(`
  altGlyph altGlyphDef altGlyphItem animateColor animateMotion animateTransform clipPath feBlend feColorMatrix
  feComponentTransfer feComposite feConvolveMatrix feDiffuseLighting feDisplacementMap feDistantLight feDropShadow
  feFlood feFuncA feFuncB feFuncG feFuncR feGaussianBlur feImage feMerge feMergeNode feMorphology feOffset
  fePointLight feSpecularLighting feSpotLight feTile feTurbulence foreignObject glyphRef linearGradient
  radialGradient textPath
`);

const SVG_ATTRIBUTES = byLowerCase(`
  attributeName attributeType baseFrequency baseProfile calcMode clipPathUnits diffuseConstant edgeMode filterUnits
  glyphRef gradientTransform gradientUnits kernelMatrix kernelUnitLength keyPoints keySplines keyTimes lengthAdjust
  limitingConeAngle markerHeight markerUnits markerWidth maskContentUnits maskUnits numOctaves pathLength
  patternContentUnits patternTransform patternUnits pointsAtX pointsAtY pointsAtZ preserveAlpha preserveAspectRatio
  primitiveUnits refX refY repeatCount repeatDur requiredExtensions requiredFeatures specularConstant
  specularExponent spreadMethod startOffset stdDeviation stitchTiles surfaceScale systemLanguage tableValues targetX
  targetY textLength viewBox viewTarget xChannelSelector yChannelSelector zoomAndPan
`);

const NAMESPACED_ATTRIBUTES: ReadonlySet<string> = new Set(
  words(`
    xlink:actuate xlink:arcrole xlink:href xlink:role xlink:show xlink:title xlink:type xml:lang xml:space xmlns
    xmlns:xlink
  `),
);

/** HTML: "adjust SVG tag name". */
export function adjustElementName(lowerCase: string, namespace: Namespace): string {
  return namespace === Namespace.Svg ? (SVG_ELEMENTS.get(lowerCase) ?? lowerCase) : lowerCase;
}

/** HTML: "adjust SVG attributes" and "adjust MathML attributes". */
export function adjustAttributeName(lowerCase: string, namespace: Namespace): string {
  if (namespace === Namespace.Svg) return SVG_ATTRIBUTES.get(lowerCase) ?? lowerCase;
  return namespace === Namespace.MathMl && lowerCase === 'definitionurl' ? 'definitionURL' : lowerCase;
}

/** HTML: "adjust foreign attributes". Whether a foreign element's attribute of this name is in a namespace. */
export function isNamespacedAttribute(lowerCase: string): boolean {
  return NAMESPACED_ATTRIBUTES.has(lowerCase);
}
