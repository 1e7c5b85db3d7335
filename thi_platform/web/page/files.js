LOOKS.files = { about: "Every file that was loaded, refused or withdrawn." };
