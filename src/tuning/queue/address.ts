import { isIP } from 'node:net';
import type { RedisOptions } from 'ioredis';
import { InputError } from '../../util/errors';

const DEFAULT_PORT = 6379;

export interface RedisAddress {
  /** `host:port`, for messages. The URL is never shown, since it may contain a password. */
  readonly name: string;
  readonly options: Pick<RedisOptions, 'host' | 'port' | 'db' | 'username' | 'password' | 'tls'>;
}

const createUrlError = () =>
  new InputError(
    'invalid-argument',
    'The queue’s URL must be redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], or the same with rediss:// for TLS. Percent-encode any of / ? # % in a password.',
  );

function decodeUrlComponent(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw createUrlError();
  }
}

/**
 * Validates strictly: with an unescaped / ? or # in the password, the username and the start of the password
 * would be parsed as host and port.
 */
export function parseRedisUrl(text: string): RedisAddress {
  if (!/^rediss?:\/\/[^/?#]+(\/\d*)?$/i.test(text) || !URL.canParse(text)) throw createUrlError();
  const url = new URL(text);
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const port = Number(url.port || DEFAULT_PORT);
  // As in redis-cli, userinfo without a colon is the password.
  const [username, password] = url.password ? [url.username, url.password] : ['', url.username];
  return {
    name: `${url.hostname}:${port}`,
    options: {
      host,
      port,
      db: Number(url.pathname.slice(1)),
      username: decodeUrlComponent(username),
      password: decodeUrlComponent(password),
      ...(url.protocol === 'rediss:' && { tls: isIP(host) ? {} : { servername: host } }),
    },
  };
}
