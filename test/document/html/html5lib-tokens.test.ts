import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { sharedKernel } from '../../../src/document/html/parser.js';
import { ContentState, TokenKind } from '../../../src/document/html/token.js';
import { Tokenizer } from '../../../src/document/html/tokenizer/tokenizer.js';
import { Draft } from '../../../src/document/tree/draft.js';
import { Name } from '../../../src/document/tree/known-names.js';
import { NodeKind, NONE } from '../../../src/document/tree/layout.js';
import { Source } from '../../../src/document/tree/source.js';
import { describeWithShared, SHARED } from '../../support/needs.js';

const FOLDER = `${SHARED}data/html5lib/tokenizer/`;

const STATES = {
  'Data state': ContentState.Data,
  'RCDATA state': ContentState.RcData,
  'RAWTEXT state': ContentState.RawText,
  'Script data state': ContentState.ScriptData,
  'PLAINTEXT state': ContentState.PlainText,
  'CDATA section state': ContentState.CdataSection,
};

/** Writes tokens down in the format of html5lib's tests. */
class Recorder {
  tokens = [];

  constructor(
    private draft,
    public contentState,
    public appropriateEndTag,
  ) {}

  allowsCdata() {
    return false;
  }

  accept(token) {
    const { draft, tokens } = this;
    const name = draft.names.spelling(token.name);
    const text = () => (token.kind === TokenKind.Nul ? '\0' : draft.source.text(token.start, token.end, token.form));
    if (token.kind === TokenKind.StartTag) {
      const attributes = {};
      for (let at = token.firstAttribute; at !== NONE; at = draft.nextAttribute(at)) {
        attributes[draft.names.spelling(draft.attributeNameId(at))] = draft.attributeValue(at);
      }
      tokens.push(token.selfClosing ? ['StartTag', name, attributes, true] : ['StartTag', name, attributes]);
    } else if (token.kind === TokenKind.EndTag) {
      tokens.push(['EndTag', name]);
    } else if (token.kind === TokenKind.Comment) {
      tokens.push(['Comment', text()]);
    } else if (token.kind === TokenKind.Doctype) {
      const { doctype } = token;
      tokens.push(['DOCTYPE', doctype.name, doctype.publicId, doctype.systemId, !doctype.forceQuirks]);
    } else if (token.kind !== TokenKind.EndOfFile) {
      if (tokens.at(-1)?.[0] === 'Character') tokens.at(-1)[1] += text();
      else tokens.push(['Character', text()]);
    }
  }
}

function unescapeTwice(test) {
  return test.doubleEscaped ? JSON.parse(JSON.stringify(test).replaceAll(/\\\\u([\da-f]{4})/gi, '\\u$1')) : test;
}

function runsIn(file) {
  const tests = JSON.parse(readFileSync(FOLDER + file, 'utf8')).tests.map(unescapeTwice);
  return tests.flatMap((test) => (test.initialStates ?? ['Data state']).map((state) => ({ test, state })));
}

describeWithShared('html5lib tokenization', () => {
  const files = readdirSync(FOLDER).filter((file) => file.endsWith('.test'));

  it('has all 7,032 runs, and a kernel to run them on', () => {
    expect(files.flatMap(runsIn)).toHaveLength(7032);
    expect(sharedKernel()).toBeDefined();
  });

  for (const kernel of [sharedKernel(), undefined]) {
    it.each(files)(`gives every token of %s with the kernel ${kernel ? 'on' : 'off'}`, (file) => {
      for (const { test, state } of runsIn(file)) {
        const draft = new Draft(Source.fromString(test.input), NodeKind.Document);
        const endTag = test.lastStartTag ? draft.names.intern(test.lastStartTag) : Name.None;
        const recorder = new Recorder(draft, STATES[state], endTag);
        new Tokenizer(draft, recorder, kernel).run();
        expect.soft(recorder.tokens, `${state}: ${JSON.stringify(test.input)}`).toEqual(test.output);
      }
    });
  }
});
