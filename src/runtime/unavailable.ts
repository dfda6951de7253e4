/** Redis or MySQL did not answer, or a bound was reached. The outcome is unknown, and a retry may help. */
export class Unavailable extends Error {}
