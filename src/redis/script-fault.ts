// Redis names the script in every error that was raised inside one, whoever is at fault.
const RAISED_IN_SCRIPT = /user_script/;
// The server's state, and the scripts' own refusal.
const NOT_A_BUG =
  /^(OOM|READONLY|LOADING|BUSY|CLUSTERDOWN|MASTERDOWN|TRYAGAIN|MISCONF|NOREPLICAS|NEWER) |^ERR Script (killed|attempted .*cluster)/;

/** A script has a bug, or has met data that it cannot read. Unlike an outage, this does not pass. */
export class ScriptFault extends Error {}

export function isScriptFault({ message }: Error): boolean {
  return RAISED_IN_SCRIPT.test(message) && !NOT_A_BUG.test(message);
}
