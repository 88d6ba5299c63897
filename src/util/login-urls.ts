const LOGIN_PATH = /[/._-](?:log[-_]?[io]n|sign[-_]?[io]n|sso|o?auth(?:2|orize|enticate)?|sessions?\/new)(?:[/._-]|$)/i;

export function isLoginPath(path: string): boolean {
  return LOGIN_PATH.test(path);
}

/** By its path or the start of its host's name. */
export function looksLikeLogin({ hostname, pathname }: URL): boolean {
  return isLoginPath(`/${hostname.split('.', 1)[0]}${pathname}`);
}
