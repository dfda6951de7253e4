/** The format of release 84c760e, which knows of no other. A sale that uses nothing newer stays in it. */
export const FIRST_FORMAT = 1;

/** The newest format that this release reads and writes. */
export const FORMAT = 2;
