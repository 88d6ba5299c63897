/** How people write currencies, where `Intl` writes them otherwise or only in their own locale. */
import { words } from '../../../util/ascii.js';

export interface Sign {
  /** The currencies that it may stand for. A locale's region chooses between them. */
  readonly codes: readonly string[];
  /** What it stands for if nothing says otherwise. */
  readonly usual: string | null;
}

const DOLLARS = 'USD CAD AUD NZD SGD HKD TWD BBD BMD BND BSD BZD FJD GYD JMD KYD LRD NAD SBD SRD TTD XCD';
const PESOS = 'MXN ARS CLP COP CUP DOP UYU';

/** Spellings in lower case, and their currencies. After a `?`, none of them is the usual one. */
const ROWS: readonly (readonly [spellings: string, codes: string])[] = [
  ['$', `? ${DOLLARS} ${PESOS} BRL`],
  ['dollar dollars dólar dólares', `? ${DOLLARS}`],
  ['peso pesos', `? ${PESOS} PHP`],
  ['us$ u$s u$ $us usd', 'USD'],
  ['c$ can$ cdn$ cad', 'CAD NIO'],
  ['a$ au$ aud', 'AUD'],
  ['s$ sg$ sgd', 'SGD'],
  ['mex$ mxn', 'MXN'],
  ['rd$', 'DOP'],
  ['$u', 'UYU'],
  ['r$ reais brl', 'BRL'],
  ['€ eur euro euros евро ευρώ', 'EUR'],
  ['£ gbp', 'GBP EGP GIP FKP SHP LBP SYP SSP'],
  ['₤', '? GBP'],
  ['¥', '? JPY CNY'],
  ['円 yen jpy', 'JPY'],
  ['元 圓 圆', '? CNY TWD HKD MOP'],
  ['rmb yuan 人民币 cny', 'CNY'],
  ['₩ 원 won', 'KRW KPW'],
  ['kr kr. kronor kroner', '? SEK NOK DKK ISK'],
  ['sek', 'SEK'],
  ['nok', 'NOK'],
  ['dkk', 'DKK'],
  ['chf sfr sfr.', 'CHF'],
  ['fr. franc francs franken', '? CHF XOF XAF XPF CDF RWF BIF DJF GNF KMF'],
  ['zł zl złotych pln', 'PLN'],
  ['kč kc czk', 'CZK'],
  ['ft forint huf', 'HUF'],
  ['lei leu', 'RON MDL'],
  ['лв лв. лева', 'BGN'],
  ['руб руб. рублей рубля рубль', 'RUB BYN'],
  ['₽ rub', 'RUB'],
  ['р р.', '? RUB BYN'],
  ['₴ грн грн. uah', 'UAH'],
  ['₸ тг тг. тенге', 'KZT'],
  ['дин дин. din din.', '? RSD'],
  ['ден ден.', 'MKD'],
  ['₺ tl', 'TRY'],
  ['₹ inr', 'INR'],
  ['rs rs. rupee rupees र रु रु. रू', '? INR PKR LKR NPR MUR SCR'],
  ['৳ tk tk. টাকা', 'BDT'],
  ['rp rp.', 'IDR'],
  ['rm', 'MYR'],
  ['฿ บาท baht', 'THB'],
  ['₫ đ vnđ vnd đồng', 'VND'],
  ['₪ ש"ח ש״ח nis', 'ILS'],
  ['د.إ د.إ.', 'AED'],
  ['درهم dh dhs dirham dirhams', '? AED MAD'],
  ['ر.س ر.س.', 'SAR'],
  ['ر.ق ر.ق.', 'QAR'],
  ['ر.ع ر.ع.', 'OMR'],
  ['ريال ریال', '? SAR QAR OMR YER IRR'],
  ['د.ك د.ك. kd', 'KWD'],
  ['د.ب د.ب.', 'BHD'],
  ['د.ت د.ت. dt', 'TND'],
  ['دينار dinar dinars', '? KWD BHD JOD IQD TND DZD LYD RSD'],
  ['ج.م ج.م.', 'EGP'],
  ['جنيه', '? EGP SDG'],
  // Ten rials, with no code of its own.
  ['تومان', '?'],
  ['s/ s/.', 'PEN'],
  ['ksh kshs', 'KES'],
];

export const COMMON_SIGNS: ReadonlyMap<string, Sign> = new Map(
  ROWS.flatMap(([spellings, listed]) => {
    const codes = words(listed.replace('?', ''));
    const sign = { codes, usual: listed.startsWith('?') ? null : codes[0] };
    return words(spellings).map((spelling) => [spelling, sign] as const);
  }),
);
