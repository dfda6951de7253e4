import { readFileSync } from 'node:fs';
import { Ajv, type ValidateFunction } from 'ajv';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { oncePerWorker } from '../once-per-worker.js';
import { releaseUrls } from '../release.js';
import { describeReply, type Reply } from '../reply.js';

const API_PATH = /^\/(v1\/|(healthz|readyz|metrics)(\?|$))/;
const DOCUMENTED_HEADERS = ['Location', 'Retry-After', 'Idempotent-Replayed', 'ETag'];
const FETCH_TIMEOUT_MS = 20_000;

/** The service's own OpenAPI document. Validators are compiled as they are needed. */
class Contract {
  private readonly ajv = new Ajv({
    strict: false,
    validateSchema: false,
    inlineRefs: false,
    code: { optimize: false },
    formats: { 'date-time': fullFormats['date-time'], int64: true, binary: true },
  });
  private readonly validators = new Map<object, ValidateFunction>();
  private readonly routes: { pattern: RegExp; methods: any }[];

  constructor(document: any) {
    for (const [name, schema] of Object.entries(document.components.schemas)) this.ajv.addSchema(closed(schema), name);
    // As in the router, a fixed segment wins over a parameter.
    this.routes = Object.entries(document.paths)
      .sort(([a], [b]) => a.split('{').length - b.split('{').length)
      .map(([path, methods]) => ({
        pattern: new RegExp(`^${path.replaceAll('.', '\\.').replace(/\{\w+\}/g, '[^/?]*')}(\\?|$)`),
        methods,
      }));
  }

  operationOf({ method, path }: Reply) {
    const name = method.toLowerCase();
    return this.routes.find(({ pattern, methods }) => name in methods && pattern.test(path))?.methods[name];
  }

  faultOf(reply: Reply): string | undefined {
    const { status, headers, body, bytes } = reply;
    const operation = this.operationOf(reply);
    if (!operation) return status < 400 ? 'it has no such route' : undefined;
    // These can come before any route is chosen: from a worker, or for a request that is not well-formed HTTP.
    const response = operation.responses[status] ?? ([400, 404, 413].includes(status) && operation.responses.default);
    if (!response) return `the route has no status ${status}`;
    const unlisted = DOCUMENTED_HEADERS.find((name) => name.toLowerCase() in headers && !response.headers?.[name]);
    if (unlisted) return `the reply has no header ${unlisted}`;
    if (!response.content) return bytes.length > 0 ? 'the reply has no body' : undefined;

    const mediaType = headers['content-type']?.split(';')[0] ?? '';
    const [, content] = Object.entries<any>(response.content).find(([type]) => type.split(';')[0] === mediaType) ?? [];
    if (!content) return `the reply is not ${mediaType}`;
    if (!content.schema || !/json|text\/plain/.test(mediaType)) return undefined;
    if (!this.validators.has(content)) this.validators.set(content, this.ajv.compile(closed(content.schema)));
    const validate = this.validators.get(content)!;
    return validate(body) ? undefined : this.ajv.errorsText(validate.errors, { dataVar: 'body' });
  }
}

/** The document lets replies gain fields. Here, one that it does not name is a fault. */
function closed(schema: unknown): any {
  return JSON.parse(JSON.stringify(schema), (_key, value) => {
    if (typeof value?.$ref === 'string') return { ...value, $ref: value.$ref.split('/').at(-1) };
    return value?.type === 'object' && value.properties ? { additionalProperties: false, ...value } : value;
  });
}

const fetched = new Map<string, Promise<Contract | undefined>>();
const saved = process.env.TEST_OPENAPI;
const latest: { current?: Contract; release?: Contract } = {
  current: saved ? oncePerWorker(saved, () => new Contract(JSON.parse(readFileSync(saved, 'utf8')))) : undefined,
};

/** Undefined from a worker, and from an instance that has been stopped since it replied. */
function contractAt(baseUrl: string): Promise<Contract | undefined> {
  if (!fetched.has(baseUrl)) {
    const fetching = fetch(`${baseUrl}/openapi.json`, {
      headers: { connection: 'close' },
      signal: AbortSignal.timeout(FETCH_TIMEOUT_MS),
    }).then(
      async (response) => (response.status === 404 ? undefined : new Contract(await response.json())),
      () => undefined,
    );
    fetched.set(baseUrl, fetching);
  }
  return fetched.get(baseUrl)!;
}

/** Holds a reply against the document. An instance is asked for its own only if the demo's lacks the route. */
export default async function checkReply(reply: Reply): Promise<void> {
  if (!API_PATH.test(reply.path) || reply.method === 'HEAD' || reply.method === 'OPTIONS') return;
  const build = releaseUrls.has(reply.baseUrl) ? 'release' : 'current';
  if (!latest[build] || (reply.status < 400 && !latest[build].operationOf(reply)))
    latest[build] = (await contractAt(reply.baseUrl)) ?? latest[build];
  const fault = latest[build]?.faultOf(reply);
  if (fault) throw new Error(`By the OpenAPI document ${fault}, but ${describeReply(reply)}`);
}
