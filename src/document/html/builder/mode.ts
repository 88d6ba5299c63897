/** HTML: "the insertion mode". */
export const enum Mode {
  Initial,
  BeforeHtml,
  BeforeHead,
  InHead,
  InHeadNoscript,
  AfterHead,
  InBody,
  Text,
  InTable,
  InTableText,
  InCaption,
  InColumnGroup,
  InTableBody,
  InRow,
  InCell,
  InTemplate,
  AfterBody,
  InFrameset,
  AfterFrameset,
  AfterAfterBody,
  AfterAfterFrameset,
}

/** What a rule says of its token. Rules return "reprocess" and don't recurse, so deep input can't fill the stack. */
export const enum Then {
  Done,
  Reprocess,
}
