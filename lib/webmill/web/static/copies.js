// Put a chosen text file into the copy checker's field. Only the form sends anything.

const picker = document.querySelector("#file");
const field = document.querySelector("#text");

picker.closest("label").hidden = false;
picker.addEventListener("change", async () => {
  const [file] = picker.files;
  if (file) field.value = await file.text();
});
