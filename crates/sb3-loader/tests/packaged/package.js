// Usage: node package.js PROJECT OPTIONS_JSON OUTPUT_DIRECTORY
// Writes the project as TurboWarp's packager does, to one file for each target that needs no download.
const fs = require('node:fs');
const path = require('node:path');
const {Packager, loadProject} = require('@turbowarp/packager');

const [projectPath, optionsJson, outputDirectory] = process.argv.slice(2);

async function writeGames() {
  const project = await loadProject(fs.readFileSync(projectPath));
  for (const target of ['html', 'zip', 'zip-one-asset']) {
    const packager = new Packager();
    packager.project = project;
    for (const [name, value] of Object.entries(JSON.parse(optionsJson))) {
      packager.options[name] = typeof value === 'object' ? {...packager.options[name], ...value} : value;
    }
    packager.options.target = target;
    fs.writeFileSync(path.join(outputDirectory, target), (await packager.package()).data);
  }
}

writeGames();
