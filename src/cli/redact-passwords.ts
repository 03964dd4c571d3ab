// Errors for an unknown option or a missing file echo the argument, which may be a URL with a password.

/** Matches an argument with a scheme or with `user:password@`, but not a Windows drive path. */
const URL_LIKE_PATTERN = /^(?![a-z]:[\\/])(?:[a-z][\w+-]*:\/+|(?=.*:.*@))(.+)$/is;
const HOST_ONLY_PATTERN = /^(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?(?:\/\d*)?$/i;

function findSecrets(argument: string): string[] {
  const afterScheme = URL_LIKE_PATTERN.exec(argument.replace(/^-+(?:[\w-]*[= ])?/, ''))?.[1];
  if (!afterScheme) return [];
  const userInfo = afterScheme.slice(0, afterScheme.lastIndexOf('@') + 1);
  return [HOST_ONLY_PATTERN.test(afterScheme.slice(userInfo.length)) ? '' : afterScheme, userInfo].filter(
    (secret) => secret !== '',
  );
}

/** Replaces each part of `args` that may be a password with `***` in `text`, even in a malformed URL. */
export const redactArgumentPasswords = (text: string, args = process.argv.slice(2)): string =>
  args
    .flatMap(findSecrets)
    .reduce(
      (redactedText, secret) => redactedText.replaceAll(secret, secret.endsWith('@') ? '***@' : '***'),
      text,
    );
