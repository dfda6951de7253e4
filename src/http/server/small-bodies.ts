import { IncomingMessage } from 'node:http';

export const NO_BYTES = Buffer.alloc(0);

/** A request whose body can be had without its stream, whose events and ticks cost more than parsing the body does. */
export class RequestWithBody extends IncomingMessage {
  /** Set by `requestIdOf`. A field that is added later would cost each request an allocation. */
  id: string | undefined = undefined;
  private bytes: Buffer | undefined = undefined;
  private onWhole: ((bytes: Buffer) => void) | undefined = undefined;

  /** False if a hook has made the request wait, and the stream has some of its body already. */
  get isBodyToCome(): boolean {
    return !this.complete && this.readableLength === 0;
  }

  /** Only for a body that is to come, and whose length is known to be small. */
  takeBody(onWhole: (bytes: Buffer) => void): void {
    this.bytes = NO_BYTES;
    this.onWhole = onWhole;
  }

  /** Node's parser calls this with each part, and then with null. */
  override push(part: Buffer | null): boolean {
    const { bytes, onWhole } = this;
    if (!bytes || !onWhole) return super.push(part);
    if (part) {
      this.bytes = bytes.length === 0 ? part : Buffer.concat([bytes, part]);
    } else {
      // An idle connection keeps its last request, which must not keep the rest.
      this.bytes = NO_BYTES;
      this.onWhole = undefined;
      onWhole(bytes);
    }
    return true;
  }

  /** After the reply, Node drains a stream that nobody has read. This one is empty. */
  override resume(): this {
    return this.bytes ? this : super.resume();
  }
}
