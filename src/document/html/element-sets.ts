/** The standard's categories of elements. */
import { TypeSet } from '../tree/element-type.js';
import { Name } from '../tree/known-names.js';
import { Namespace } from '../tree/layout.js';

export const HEADINGS = TypeSet.of([Name.H1, Name.H2, Name.H3, Name.H4, Name.H5, Name.H6]);

// prettier-ignore
export const FORMATTING = TypeSet.of([
  Name.A, Name.B, Name.Big, Name.Code, Name.Em, Name.Font, Name.I, Name.Nobr, Name.S, Name.Small, Name.Strike,
  Name.Strong, Name.Tt, Name.U,
]);

/** Elements that close a paragraph, and whose end tag closes everything inside them. */
// prettier-ignore
export const BLOCKS = TypeSet.of([
  Name.Address, Name.Article, Name.Aside, Name.Blockquote, Name.Center, Name.Details, Name.Dialog, Name.Dir, Name.Div,
  Name.Dl, Name.Fieldset, Name.Figcaption, Name.Figure, Name.Footer, Name.Header, Name.Hgroup, Name.Main, Name.Menu,
  Name.Nav, Name.Ol, Name.Search, Name.Section, Name.Summary, Name.Ul,
]);

// prettier-ignore
export const VOID = TypeSet.of([
  Name.Area, Name.Base, Name.Basefont, Name.Bgsound, Name.Br, Name.Col, Name.Embed, Name.Frame, Name.Hr, Name.Img,
  Name.Input, Name.Keygen, Name.Link, Name.Meta, Name.Param, Name.Source, Name.Track, Name.Wbr,
]);

/** Elements whose text is neither decoded nor escaped. `<noscript>` is one too when scripting is on. */
// prettier-ignore
export const RAW_TEXT = TypeSet.of([
  Name.Iframe, Name.Noembed, Name.Noframes, Name.Plaintext, Name.Script, Name.Style, Name.Xmp,
]);

/** Start tags that other modes hand to "in head". */
// prettier-ignore
export const HEAD_CONTENT = TypeSet.of([
  Name.Base, Name.Basefont, Name.Bgsound, Name.Link, Name.Meta, Name.Noframes, Name.Script, Name.Style, Name.Template,
  Name.Title,
]);

export const CELLS = TypeSet.of([Name.Td, Name.Th]);
export const ROW_GROUPS = TypeSet.of([Name.Tbody, Name.Tfoot, Name.Thead]);
export const TABLE_PARTS = TypeSet.of([Name.Caption, Name.Col, Name.Colgroup, Name.Tr]).with(ROW_GROUPS).with(CELLS);

/** Elements whose stray content is foster-parented. */
export const TABLE_FRAME = TypeSet.of([Name.Table, Name.Tr]).with(ROW_GROUPS);

/** Form controls that the parser ties to the open form. */
// prettier-ignore
export const LISTED = TypeSet.of([
  Name.Button, Name.Fieldset, Name.Input, Name.Object, Name.Output, Name.Select, Name.Textarea,
]);

// prettier-ignore
export const IMPLIED_END = TypeSet.of([
  Name.Dd, Name.Dt, Name.Li, Name.Optgroup, Name.Option, Name.P, Name.Rb, Name.Rp, Name.Rt, Name.Rtc,
]);

export const MATHML_TEXT_POINTS = TypeSet.of([Name.Mi, Name.Mo, Name.Mn, Name.Ms, Name.Mtext], Namespace.MathMl);
export const SVG_HTML_POINTS = TypeSet.of([Name.ForeignObject, Name.Desc, Name.Title], Namespace.Svg);

export const FOREIGN_BOUNDARIES = TypeSet.of([Name.AnnotationXml], Namespace.MathMl)
  .with(MATHML_TEXT_POINTS)
  .with(SVG_HTML_POINTS);

/** Each scope is the set of elements that end it. */
// prettier-ignore
export const SCOPE = TypeSet.of([
  Name.Applet, Name.Caption, Name.Html, Name.Marquee, Name.Object, Name.Select, Name.Table, Name.Td, Name.Template,
  Name.Th,
]).with(FOREIGN_BOUNDARIES);
export const LIST_ITEM_SCOPE = SCOPE.with(TypeSet.of([Name.Ol, Name.Ul]));
export const BUTTON_SCOPE = SCOPE.with(TypeSet.of([Name.Button]));
export const TABLE_SCOPE = TypeSet.of([Name.Html, Name.Table, Name.Template]);

// prettier-ignore
export const SPECIAL = TypeSet.of([
  Name.Body, Name.Button, Name.Colgroup, Name.Dd, Name.Dt, Name.Form, Name.Frameset, Name.Head, Name.Li, Name.Listing,
  Name.Noscript, Name.P, Name.Pre, Name.Textarea, Name.Title, Name.Tr,
]).with(BLOCKS.without(TypeSet.of([Name.Dialog]))).with(HEADINGS).with(RAW_TEXT).with(ROW_GROUPS).with(SCOPE).with(VOID);

/** Elements at which a new list item stops looking for an open one to close. */
export const LIST_ITEM_BARRIERS = SPECIAL.without(TypeSet.of([Name.Address, Name.Div, Name.P]));

/** Start tags that end foreign content. `<font>` does so only with certain attributes. */
// prettier-ignore
export const BREAKOUT = TypeSet.of([
  Name.Blockquote, Name.Body, Name.Br, Name.Center, Name.Dd, Name.Div, Name.Dl, Name.Dt, Name.Embed, Name.Head, Name.Hr,
  Name.Img, Name.Li, Name.Listing, Name.Menu, Name.Meta, Name.Ol, Name.P, Name.Pre, Name.Ruby, Name.Span, Name.Sub,
  Name.Sup, Name.Table, Name.Ul, Name.Var,
]).with(HEADINGS).with(FORMATTING.without(TypeSet.of([Name.A, Name.Font])));
