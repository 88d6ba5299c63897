import type { Vocabularies } from './block-features.js';
import { Network, type NetworkWeights } from './network.js';
import { loadVocabulary, type VocabularyWeights } from './vocabulary.js';

type Field = 'content' | 'title' | 'author' | 'date';

export type Weights = Readonly<Record<keyof Vocabularies, VocabularyWeights> & Record<Field, NetworkWeights>>;

export type Models = Vocabularies & Readonly<Record<Field, Network>>;

export function loadModels(weights: Weights): Models {
  return {
    names: loadVocabulary(weights.names),
    words: loadVocabulary(weights.words),
    headings: loadVocabulary(weights.headings),
    content: new Network(weights.content),
    title: new Network(weights.title),
    author: new Network(weights.author),
    date: new Network(weights.date),
  };
}
