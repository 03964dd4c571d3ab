import assert from 'node:assert/strict';
import { redactArgumentPasswords } from '../../src/cli/redact-passwords';
import { parseRedisUrl } from '../../src/tuning/queue/address';

describe('Redis URLs', () => {
  it('parses the host, port, database, credentials and TLS options', () => {
    assert.deepEqual(parseRedisUrl('rediss://me:p%2Fw@d@db.example/2'), {
      name: 'db.example:6379',
      options: {
        host: 'db.example',
        port: 6379,
        db: 2,
        username: 'me',
        password: 'p/w@d',
        tls: { servername: 'db.example' },
      },
    });
    assert.deepEqual(parseRedisUrl('redis://word@[::1]:7000').options, {
      host: '::1',
      port: 7000,
      db: 0,
      username: '',
      password: 'word',
    });
  });

  const MALFORMED_URLS = [
    'redis://me:4711/hunter@host',
    'redis://me:4711#hunter@host',
    'redis://me:4711?hunter@host',
    'redis://:hunter%zz@host',
    'redis://:hunter',
    'redis://me:hunter@host:99999',
    'redis://host?password=hunter',
    'redis://me:pw@host?password=hunter',
    'redis:/:hunter@host',
    'redis//:hunter@host',
    'hunter:hunter@host',
    'http://hunter@host',
  ];

  it('rejects a malformed URL without printing it', () => {
    for (const url of MALFORMED_URLS)
      assert.throws(
        () => parseRedisUrl(url),
        { code: 'invalid-argument', message: /^(?!.*(hunter|4711))/ },
        url,
      );
  });

  it('redacts the password from a message that quotes an argument', () => {
    for (const url of [...MALFORMED_URLS, 'redis://:hun%74er@host:1/0', 'rediss://me:a@hunter@host'])
      for (const argument of [url, `--qeue=${url}`, `--queue ${url}`, `-q${url}`])
        assert.doesNotMatch(
          redactArgumentPasswords(`unknown '${argument}'`, [argument]),
          /hun|4711/,
          argument,
        );
    for (const argument of ['me@home.csv', 'C:\\me@home\\t.csv', 'redis://host:6379/1'])
      assert.equal(redactArgumentPasswords(argument, [argument]), argument);
  });
});
