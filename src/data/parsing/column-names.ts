// What a column's name suggests about its values.

export const IDENTIFIER_NAME_PATTERN = /(?:^|[\W_])(?:id|ID|Id|uuid|guid)$|[a-z](?:Id|ID)$|^(?:id|ID)[\W_]/;

/** Splits snake case, camel case and digits: "shipZip5" gives "ship zip". */
const normalizeName = (name: string): string =>
  (name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').match(/\p{L}+/gu) ?? []).join(' ').toLowerCase();

/** Returns a test for any of the space-separated `words` in a name. Each word is a regular expression. */
function createNameMatcher(words: string, position: 'last' | 'any'): (name: string) => boolean {
  const alternatives = words.trim().split(/\s+/).join('|');
  const pattern = new RegExp(`(?:^| )(?:${alternatives})${position === 'last' ? '$' : '(?: |$)'}`);
  return (name) => pattern.test(normalizeName(name));
}

export const isCodeName = createNameMatcher(
  String.raw`(?<!of\s)code (?:zip|post|postal|bar|area|product|item|stock|country)code zip postal plz cep
  sku upc ean gtin isbn fips naics sic icd mcc type category`,
  'last',
);

export const isClassName = createNameMatcher(
  'class label digit cultivar species variety cluster group segment kind status code id type category',
  'last',
);

export const isQuantityName = createNameMatcher(
  String.raw`count cnt n num (?:number|no|nr)\sof qty quantity total sum amount price cost salary wage income
  revenue sales balance population age size length width height weight mass distance elevation altitude depth
  volume area(?!\scode) duration temperature temp pressure speed score rating quality points stars years?
  months weeks days hours minutes seconds date time timestamp epoch visits children kids rooms bedrooms goals
  claims orders items units defects errors calls clicks purchases accidents`,
  'any',
);

/** A subject is the individual that rows are observations of. A model must generalize to new ones. */
export const isSubjectName = createNameMatcher(
  String.raw`^(?:id|uuid|guid)$ patient subject subj participant person individual speaker user customer client
  member student employee respondent household account animal session sample specimen record recording case`,
  'any',
);

export const isPersonName = createNameMatcher(
  String.raw`(?:first|last|full|sur|given|family|user|customer|patient|passenger|employee|student|person)\s?name
  author`,
  'last',
);

export const isTextName = createNameMatcher(
  'text title headline subject description summary comments? review message notes? product item query',
  'any',
);
