/** What passes between the server and its readers. A reader answers with the lines of the protocol. */

export interface InspectedProject {
  readonly workingFolder: string;
  readonly root: string;
  readonly dataDir: string;
  /** The values of `-s` and `-a`. */
  readonly overrides: Readonly<Record<string, string>>;
  readonly args: Readonly<Record<string, string>>;
  /** The one that `--spider` named, whose file may lie outside the `spiders` folder. */
  readonly spider?: { readonly name: string; readonly nameOrFile: string };
}

export interface Asked {
  /** As the address has it, so the reader checks it. */
  readonly question: string;
  readonly parameters: Readonly<Record<string, string>>;
}

export type ReaderOrder =
  | { readonly kind: 'open'; readonly project: InspectedProject }
  | ({ readonly kind: 'ask' } & Asked)
  | { readonly kind: 'cancel' };
