import { words } from '../../../util/ascii.js';
import { type Graph, localName, type Thing } from './things.js';

/** As the page writes it. */
export interface Offer {
  readonly price: string | null;
  readonly currency: string | null;
  readonly availability: string | null;
  readonly url: string | null;
  /** The offer and the variant that it is for, which may each have a SKU. */
  readonly sources: readonly Thing[];
}

const AVAILABILITIES: ReadonlyMap<string, string> = new Map([
  ...words(`BackOrder Discontinued InStock InStoreOnly LimitedAvailability MadeToOrder OnlineOnly OutOfStock PreOrder
    PreSale Reserved SoldOut`).map((name) => [name.toLowerCase(), name] as const),
  // Open Graph's own words.
  ['oos', 'OutOfStock'],
  ['availablefororder', 'BackOrder'],
]);
const FORMER_PRICE = /^(?:ListPrice|StrikethroughPrice|MSRP|SRP|MinimumAdvertisedPrice|InvoicePrice)$/i;

/** schema.org's name for it, such as `InStock`. */
export function availabilityOf(text: string | null | undefined): string | null {
  return (
    AVAILABILITIES.get(
      localName((text ?? '').replace(/\/$/, ''))
        .toLowerCase()
        .replaceAll(/[^a-z]/g, ''),
    ) ?? null
  );
}

/** What anyone pays now for the whole product, and not the old price, a member's, or that of a kilogram. */
function isCurrent(graph: Graph, specification: Thing): boolean {
  if (graph.texts(specification, 'priceType', ['@id']).some((type) => FORMER_PRICE.test(localName(type)))) return false;
  return graph.values(specification, 'validForMemberTier').length === 0 && !graph.hasType(specification, /^Delivery/);
}

function offerOf(graph: Graph, offer: Thing, product: Thing): Offer {
  const specifications = graph.things(offer, 'priceSpecification').filter((one) => isCurrent(graph, one));
  const isPerUnit = (one: Thing): number => Math.min(1, graph.values(one, 'referenceQuantity').length);
  const priceOf = (one: Thing): string | null => graph.text(one, 'price') ?? graph.text(one, 'lowPrice');
  const priced = [offer, ...specifications.toSorted((a, b) => isPerUnit(a) - isPerUnit(b))].find(
    (one) => priceOf(one) !== null,
  );
  const currencies = [priced ?? offer, offer, ...specifications].map((one) => graph.text(one, 'priceCurrency'));
  return {
    price: priced === undefined ? null : priceOf(priced),
    currency: currencies.find((code) => code !== null) ?? null,
    availability: availabilityOf(graph.text(offer, 'availability', ['@id', 'name'])),
    url: graph.text(offer, 'url') ?? graph.text(product, 'url'),
    sources: [offer, product],
  };
}

/** The offers of a product, or else those of its variants. */
export function offersOf(graph: Graph, product: Thing): Offer[] {
  // References can name one large thing many times.
  const seen = new Set<Thing>();
  const unseen = (thing: Thing, property: string): Thing[] =>
    graph.things(thing, property).filter((one) => !seen.has(one) && seen.add(one));
  const ownOffers = (thing: Thing): Offer[] =>
    [thing, ...unseen(thing, 'offers')]
      .flatMap((one) => {
        const outer = offerOf(graph, one, thing);
        const inner = one === thing ? [] : unseen(one, 'offers').map((each) => offerOf(graph, each, thing));
        const filled = inner.map((each) => ({
          ...each,
          currency: each.currency ?? outer.currency,
          availability: each.availability ?? outer.availability,
        }));
        return filled.some(({ price }) => price !== null) ? filled : outer;
      })
      .filter(({ price, availability }) => price !== null || availability !== null);
  const own = ownOffers(product);
  return own.some(({ price }) => price !== null) ? own : [...unseen(product, 'hasVariant').flatMap(ownOffers), ...own];
}
