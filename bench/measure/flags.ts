import { InvalidArgumentError, Option } from 'commander';

export function sizeFlag(syntax: string, description: string, fallback: number): Option {
  return new Option(syntax, description).default(fallback).argParser((text) => {
    if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
    throw new InvalidArgumentError('write a whole number from 1 to 999999');
  });
}

export function recordWorksFlag(): Option {
  return new Option('--record-works <mode>', "the hub's flag").choices(['all', 'failing']).default('all');
}

export function profilesFlag(): Option {
  return new Option('--profiles <folder>', 'write CPU profiles here; profiling slows the programs and adds memory');
}
