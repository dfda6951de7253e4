import { startRedis } from '../../src/embedded/index.js';

type Launcher = typeof startRedis;

/** A Redis or MySQL that belongs to one shop, so that a test may break it. It keeps its URL and data across starts. */
export class OwnServer {
  private server?: Awaited<ReturnType<Launcher>>;
  private running = false;

  constructor(
    private readonly launch: Launcher,
    readonly dir: string,
    private readonly args: string[] = [],
  ) {}

  get url(): string {
    return this.server!.url;
  }

  get port(): number {
    return this.server!.port;
  }

  async start(): Promise<this> {
    const { dir, args } = this;
    this.server = await this.launch({ dir, args, port: this.server?.port, password: this.server?.password });
    this.running = true;
    void this.server.exited.finally(() => (this.running = false));
    return this;
  }

  /** For signals that do not end it, such as SIGSTOP and SIGCONT. */
  signal(signal: NodeJS.Signals): void {
    if (this.running) process.kill(this.server!.pid, signal);
  }

  async stop(): Promise<void> {
    await this.server?.stop();
  }

  async kill(): Promise<void> {
    this.signal('SIGKILL');
    await this.server?.exited;
  }
}
