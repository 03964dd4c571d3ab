import { strToU8, zipSync } from 'fflate';

const MAIN_NAMESPACE = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const RELATIONSHIPS_NAMESPACE = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

function toCellXml(cell, address) {
  if (cell === '') return '';
  if (typeof cell === 'string') return `<c r="${address}" t="inlineStr"><is><t>${cell}</t></is></c>`;
  return `<c r="${address}"${cell.serial ? ' s="1"' : ''}><v>${cell.serial ?? cell}</v></c>`;
}

function toRowXml(cells, index) {
  const xml = cells.map((cell, column) => toCellXml(cell, `${String.fromCharCode(65 + column)}${index + 1}`));
  return `<row r="${index + 1}">${xml.join('')}</row>`;
}

/** Builds an xlsx file from a map of sheet name to rows. `{ serial }` is a date-time formatted cell. */
export function createWorkbook(sheets) {
  const mapSheets = (callback) => Object.keys(sheets).map((name, index) => callback(index + 1, name));
  const sheetElements = mapSheets((id, name) => `<sheet name="${name}" sheetId="${id}" r:id="rId${id}"/>`);
  const relationshipElements = mapSheets(
    (id) =>
      `<Relationship Id="rId${id}" Type="${RELATIONSHIPS_NAMESPACE}/worksheet" Target="worksheets/sheet${id}.xml"/>`,
  );
  const parts = [
    [
      'workbook.xml',
      `<workbook ${MAIN_NAMESPACE} xmlns:r="${RELATIONSHIPS_NAMESPACE}"><sheets>${sheetElements.join('')}</sheets></workbook>`,
    ],
    [
      '_rels/workbook.xml.rels',
      `<Relationships>${relationshipElements.join('')}<Relationship Id="s" Type="${RELATIONSHIPS_NAMESPACE}/styles" Target="styles.xml"/></Relationships>`,
    ],
    [
      'styles.xml',
      `<styleSheet ${MAIN_NAMESPACE}><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>`,
    ],
    ...mapSheets((id, name) => [
      `worksheets/sheet${id}.xml`,
      `<worksheet ${MAIN_NAMESPACE}><sheetData>${sheets[name].map(toRowXml).join('')}</sheetData></worksheet>`,
    ]),
  ];
  return zipSync(Object.fromEntries(parts.map(([path, xml]) => [`xl/${path}`, strToU8(xml)])));
}
