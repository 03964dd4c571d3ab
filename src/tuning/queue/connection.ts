// The connection to Redis or Valkey. All detection of server failure is in this module.

import { Redis } from 'ioredis';
import { getErrorMessage, InputError, RunError } from '../../util/errors';
import { awaitUnlessAborted } from '../abort';
import { parseRedisUrl } from './address';

const HEARTBEAT_INTERVAL_MS = 1000;
/**
 * The timeout counts heartbeats, not wall-clock time, so that suspending this process does not trigger it.
 */
const MAX_MISSED_HEARTBEATS = 5;
const TIMEOUT_MESSAGE = `it has not responded for ${(MAX_MISSED_HEARTBEATS * HEARTBEAT_INTERVAL_MS) / 1000} seconds`;
const RECONNECT_DELAY_MS = 250;

const MESSAGES_BY_ERROR_CODE: Partial<Record<string, string>> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was reset',
  ENOTFOUND: 'the host was not found',
  EAI_AGAIN: 'the DNS lookup failed',
};

type RedisError = NodeJS.ErrnoException & { readonly command?: { readonly name: string } };

/** The server's reply to a failed login is never shown, since it may contain the password. */
const isAuthError = ({ command, message }: RedisError): boolean =>
  ['hello', 'auth'].includes(command?.name ?? '') || message.startsWith('NOAUTH');

export class QueueConnection {
  readonly name: string;
  /** Commands block during reconnection, so wrap them in `awaitUnlessFailed`. */
  readonly redis: Redis;
  private readonly failureController = new AbortController();
  /** Aborts on failure, with the error to report as its `reason`. */
  readonly failureSignal = this.failureController.signal;
  private readonly timeoutController = new AbortController();
  private readonly timers: NodeJS.Timeout[] = [];
  private isOpen = false;

  private constructor(url: string) {
    const { name, options } = parseRedisUrl(url);
    this.name = name;
    this.redis = new Redis({
      ...options,
      lazyConnect: true,
      maxRetriesPerRequest: null,
      // These two options also apply to the duplicate connections that BullMQ uses for blocking commands.
      retryStrategy: () => (this.isOpen ? RECONNECT_DELAY_MS : null),
      disconnectTimeout: 0,
      // Send data only to the server in the URL, never to an endpoint that it redirects to.
      maintNotifications: 'disabled',
    });
  }

  static async connect(url: string): Promise<QueueConnection> {
    const connection = new QueueConnection(url);
    connection.startMonitoring();
    try {
      await connection.awaitUnlessFailed(connection.redis.connect());
    } catch (error) {
      connection.close();
      throw error;
    }
    connection.isOpen = true;
    return connection;
  }

  /** Aborts `failureSignal`. Only the first error is reported. */
  reportFailure(error: unknown): void {
    if (error instanceof InputError || error instanceof RunError) this.failureController.abort(error);
    else if (error instanceof Error && isAuthError(error))
      this.failureController.abort(this.createAuthError());
    else
      this.failureController.abort(
        this.createConnectionError(
          MESSAGES_BY_ERROR_CODE[(error as RedisError).code ?? ''] ?? getErrorMessage(error),
        ),
      );
  }

  async awaitUnlessFailed(promise: Promise<unknown>): Promise<void> {
    await awaitUnlessAborted(
      promise.catch((error: unknown) => this.reportFailure(error)),
      this.failureSignal,
    );
    this.failureSignal.throwIfAborted();
  }

  /** For cleanup, which is attempted after any failure except a timeout. Keys that remain will expire. */
  async awaitUnlessTimedOut(promise: Promise<unknown>): Promise<void> {
    await awaitUnlessAborted(
      promise.catch(() => undefined),
      this.timeoutController.signal,
    );
  }

  /**
   * Handles BullMQ's errors. A rejected command (server full or read-only) is fatal, since it would be
   * retried forever. Other errors are ignored: a connection recovers or times out, and a job that loses its
   * lock goes to another worker.
   */
  handleError(error: RedisError): void {
    if (error.name === 'ReplyError') this.reportFailure(error);
  }

  /** Runs `task` on every heartbeat, unless its previous call is still pending. */
  runOnHeartbeat(task: () => Promise<unknown>): void {
    let isBusy = false;
    const runTask = () => {
      if (isBusy) return;
      isBusy = true;
      task().then(
        () => (isBusy = false),
        (error: unknown) => this.isOpen && this.reportFailure(error),
      );
    };
    this.timers.push(setInterval(runTask, HEARTBEAT_INTERVAL_MS));
  }

  close(): void {
    this.isOpen = false;
    this.timers.forEach(clearInterval);
    this.redis.disconnect();
  }

  private startMonitoring(): void {
    this.redis.on('error', (error: RedisError) => {
      if (error.command?.name === 'select' && error.message.includes('out of range'))
        this.reportFailure(
          new InputError(
            'invalid-argument',
            `The queue at ${this.name} has no database ${this.redis.options.db ?? 0}.`,
          ),
        );
      else if (this.isOpen) this.handleError(error);
      else this.reportFailure(error);
    });
    let missedHeartbeatCount = 0;
    const sendHeartbeat = () => {
      if (++missedHeartbeatCount > MAX_MISSED_HEARTBEATS) {
        this.reportFailure(this.createConnectionError(TIMEOUT_MESSAGE));
        this.timeoutController.abort();
      } else if (this.isOpen) {
        this.redis.ping().then(
          () => (missedHeartbeatCount = 0),
          (error: unknown) => this.handleError(error as RedisError),
        );
      }
    };
    this.timers.push(setInterval(sendHeartbeat, HEARTBEAT_INTERVAL_MS));
  }

  private createAuthError(): InputError {
    return new InputError(
      'invalid-argument',
      `The queue at ${this.name} rejected the login: the username or password is wrong or missing.`,
    );
  }

  private createConnectionError(cause: string): RunError {
    const prefix = this.isOpen ? 'Cannot continue with' : 'Cannot reach';
    return new RunError(
      'queue-failed',
      `${prefix} the queue at ${this.name}: ${cause.trim().replace(/\.$/, '')}.`,
    );
  }
}
