import { words } from '../../util/ascii.js';

/** The tag and attribute names that code refers to. Each has the same id in every document. */
export const enum Name {
  None,
  // Elements whose content may be raw text. The kernel pauses after these.
  Script,
  Style,
  Title,
  Textarea,
  Xmp,
  Iframe,
  Noembed,
  Noframes,
  Noscript,
  Plaintext,
  // Formatting elements.
  A,
  B,
  Big,
  Code,
  Em,
  Font,
  I,
  Nobr,
  S,
  Small,
  Strike,
  Strong,
  Tt,
  U,
  // Headings.
  H1,
  H2,
  H3,
  H4,
  H5,
  H6,
  // Other HTML elements.
  Address,
  Applet,
  Area,
  Article,
  Aside,
  Base,
  Basefont,
  Bgsound,
  Blockquote,
  Body,
  Br,
  Button,
  Caption,
  Center,
  Col,
  Colgroup,
  Datalist,
  Dd,
  Details,
  Dialog,
  Dir,
  Div,
  Dl,
  Dt,
  Embed,
  Fieldset,
  Figcaption,
  Figure,
  Footer,
  Form,
  Frame,
  Frameset,
  Head,
  Header,
  Hgroup,
  Hr,
  Html,
  Image,
  Img,
  Input,
  Keygen,
  Label,
  Legend,
  Li,
  Link,
  Listing,
  Main,
  Marquee,
  Menu,
  Meta,
  Nav,
  Object,
  Ol,
  Optgroup,
  Option,
  Output,
  P,
  Param,
  Pre,
  Rb,
  Rp,
  Rt,
  Rtc,
  Ruby,
  Search,
  Section,
  Select,
  SelectedContent,
  Source,
  Span,
  Sub,
  Summary,
  Sup,
  Table,
  Tbody,
  Td,
  Template,
  Tfoot,
  Th,
  Thead,
  Tr,
  Track,
  Ul,
  Var,
  Wbr,
  // SVG and MathML elements.
  Svg,
  ForeignObject,
  Desc,
  Math,
  Mi,
  Mo,
  Mn,
  Ms,
  Mtext,
  Mglyph,
  Malignmark,
  AnnotationXml,
  // Attributes.
  Action,
  Checked,
  Class,
  Color,
  Content,
  Disabled,
  Encoding,
  Face,
  Href,
  Id,
  Lang,
  Method,
  Multiple,
  Name,
  Rel,
  Selected,
  Size,
  Src,
  Type,
  Value,
}

/** The spelling of each `Name`, in the same order. */
const REFERRED_TO = `
  script style title textarea xmp iframe noembed noframes noscript plaintext
  a b big code em font i nobr s small strike strong tt u
  h1 h2 h3 h4 h5 h6
  address applet area article aside base basefont bgsound blockquote body br button caption center col colgroup
  datalist dd details dialog dir div dl dt embed fieldset figcaption figure footer form frame frameset head header
  hgroup hr html image img input keygen label legend li link listing main marquee menu meta nav object ol optgroup
  option output p param pre rb rp rt rtc ruby search section select selectedcontent source span sub summary sup
  table tbody td template tfoot th thead tr track ul var wbr
  svg foreignobject desc math mi mo mn ms mtext mglyph malignmark annotation-xml
  action checked class color content disabled encoding face href id lang method multiple name rel selected size
  src type value
`;

/** Names common enough that interning them again for each document would show in a profile. */
const COMMON = `
  abbr audio bdi canvas cite del dfn ins kbd map mark picture q samp slot time video
  circle clippath defs ellipse g line lineargradient mask path polygon polyline rect stop symbol text use
  accesskey align alink allow allowfullscreen alt as async autocomplete background bgcolor border cellpadding
  cellspacing charset clear cols colspan coords crossorigin datetime decoding defer fetchpriority for frameborder
  height hidden hreflang hspace http-equiv integrity itemid itemprop itemscope itemtype language loading
  marginheight marginwidth maxlength media nonce nowrap onchange onclick onerror onload onmouseout onmouseover
  onsubmit placeholder property referrerpolicy required role rows rowspan scope scrolling shape sizes srcset
  tabindex target usemap valign vlink vspace width xml:lang xmlns
  aria-controls aria-current aria-describedby aria-expanded aria-haspopup aria-hidden aria-label aria-labelledby
  aria-live aria-selected data-action data-id data-index data-name data-src data-srcset data-target data-testid
  data-title data-toggle data-type data-url data-value
  clip-path clip-rule cx cy d fill fill-rule focusable offset opacity points preserveaspectratio r rx ry
  stop-color stroke stroke-linecap stroke-linejoin stroke-width transform version viewbox x x1 x2 xlink:href
  xml:space xmlns:xlink y y1 y2
`;

/** Spellings by id. */
export const KNOWN_NAMES: readonly string[] = ['', ...words(REFERRED_TO), ...words(COMMON)];
