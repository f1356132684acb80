#!/bin/bash
# Adds to the manual's inputs, in the current folder, every other file that its commands name.
# Inputs are recognised by content, so one picture stands in for many, whatever their extensions.
set -euo pipefail

# as FILE NAME...
as() {
    local name
    for name in "${@:2}"; do
        [[ $name != */* ]] || mkdir -p "${name%/*}"
        ln "$1" "$name"
    done
}

calo convert tree.png -o photo.jpg
calo resize photo.jpg --height 540 -o a.jpg
as a.jpg b.jpg
as photo.jpg {beach,bear,car,cat,church,desk,dog,dusk,face,first,gull,holiday,in,me}.jpg \
    {pool,portrait,room,rose,sea,street,town,upload,vase,wall,wood}.jpg IMG_0042.heic
as tree.png {a,b,coin,expected,far,frame,got,in,near,photo,restored,truth}.png {old,photo,scan}.tif
as small.png small.jpg {bark.jpg,gravel.png,rice.png,stones.png,note.png} sky.tif \
    {bird,render,sharp,test}.png
as small.png frames/001.png expected/1.png got/1.png {roll,scans}/1.tif
as bent.jpg trip/1.jpg
# eval runs every method on these, so they are tiny.
calo resize small.png --width 48 -o tiny.png
as tiny.png {kodak,set5,set14,results}/1.png photos/1.jpg photos/2024/2.jpg
as page.jpg pages/1.jpg
as studio.png studio.jpg product.jpg
as IMG_4201.jpg dark.png bracket/1.jpg
as IMG_4202.jpg mid.png bracket/2.jpg
as IMG_4203.jpg bright.png bracket/3.jpg
as stack/1.tif beetle/1.tif
as stack/5.tif beetle/2.tif
as shot.dng beach.ARW dinner.CR2 card/DSC_1.NEF day/1.dng
calo resize shot.dng --width 120 -o developed.jpg
as developed.jpg shoot/{1,2}.jpg

calo convert scene.pfm -o scene.exr
calo convert scene.pfm -o scene.hdr
as scene.exr church.exr day/{1200,1300}.exr
calo tonemap scene.pfm --gain-map -o phone.jpg
calo degrade truth.png --noise 25 -o noisy.png

calo mask photo.jpg --shape circle:200,190,70 -o mask.png
calo mask photo.jpg --shape circle:60,50,40 -o bear-mask.png
as mask.png {loose,old,person,rough,subject}.png
calo mask photo.jpg --shape circle:200,190,70 --feather 8 -o trimap.png
calo mask --size 7x7 --shape circle:3.5,3.5,2 -o star.png
calo background photo.jpg --mask mask.png --colour 128,128,255 -o normals.png
calo matte studio.png --key auto -o cutout.png
as depth.png depth.exr
calo background photo.jpg --mask rect:0,0,1,1 --colour grey | calo degrade --vignette -0.5 -o blank.tif

as mosaic.png frame.tif
head -c $((1920 * 1080 * 2)) /dev/zero >frame.raw

calo calibrate board/*.jpg --quiet -o lens.json
as lens.json calibrated.json
printf 'LUT_1D_SIZE 2\n0.1 0 0\n1 1 0.9\n' >film.cube
calo eval denoise kodak/ --methods median --quiet -o old.json
as old.json new.json
for shard in 1 2 4 5 6 7 8; do
    calo eval demosaic kodak/ --noise 5 --shard $shard/8 --save run/ --quiet
done

cat >mine <<'SCRIPT'
#!/bin/bash
exec calo convert "$1" -o "$2"
SCRIPT
chmod +x mine

if command -v ffmpeg >/dev/null; then
    ffmpeg -loglevel error -i sign/frame-%02d.png -frames:v 4 -pix_fmt yuv420p in.mp4
fi
