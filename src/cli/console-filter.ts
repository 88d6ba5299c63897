/**
 * lmdb prints a failed commit with its stack, besides rejecting it, and has no option to stop that. The console belongs
 * to the process, so only a command changes it.
 */
export function hideLmdbErrorsFromConsole(): void {
  const print = console.error.bind(console);
  console.error = (...values: unknown[]) => {
    const [first] = values;
    const thrower =
      first instanceof Error && values.length === 1 ? /^ +at .*/m.exec(first.stack ?? '')?.[0] : undefined;
    if (thrower === undefined || !/[/\\]lmdb[/\\]/.test(thrower)) print(...values);
  };
}
