import type { Action, Button } from '../screen/model.js';
import type { Words } from '../words.js';

/** What the drawing needs beside the screen. */
export interface View extends Pick<Words, 't'> {
  /** For a control that may be pressed many times in a row, or that cannot do harm. */
  act(action: Action): void;
  press(button: Button, event: MouseEvent): void;
  typeCode(code: string): void;
  applyCode(): void;
}
