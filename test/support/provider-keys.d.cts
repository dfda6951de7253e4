export function makeProviderKeys(): string[];
