#include "plugins/gdcm.h"

#include <gdcmImage.h>
#include <gdcmJPEGCodec.h>
#include <gdcmSequenceOfFragments.h>
#include <gdcmTrace.h>
#include <gdcmUIDs.h>

namespace {

struct Silence {
    Silence() noexcept {
        gdcm::Trace::WarningOff();
        gdcm::Trace::ErrorOff();
    }
} const silence;

/* An image would try the 16-bit decoder first, which prints a complaint. */
bool decode_12_bit_jpeg(const gdcm::Image &image, char *samples) {
    gdcm::JPEGCodec codec;
    codec.SetNumberOfDimensions(2);
    codec.SetDimensions(image.GetDimensions());
    codec.SetPhotometricInterpretation(image.GetPhotometricInterpretation());
    codec.SetPixelFormat(
        gdcm::PixelFormat(image.GetPixelFormat().GetSamplesPerPixel(), 12, 12, 11));
    gdcm::DataElement decoded;
    return codec.Decode(image.GetDataElement(), decoded) && decoded.GetByteValue() != nullptr &&
           decoded.GetByteValue()->GetBuffer(samples, image.GetBufferLength());
}

bool decode(const CompressedFrame &frame, char *samples) {
    gdcm::Fragment fragment;
    fragment.SetByteValue(frame.bytes, static_cast<uint32_t>(frame.size));
    const gdcm::SmartPointer<gdcm::SequenceOfFragments> fragments = new gdcm::SequenceOfFragments;
    fragments->AddFragment(fragment);
    gdcm::DataElement pixels(gdcm::Tag(0x7fe0, 0x0010));
    pixels.SetVR(gdcm::VR::OB);
    pixels.SetValue(*fragments);

    gdcm::Image image;
    image.SetNumberOfDimensions(2);
    image.SetDimension(0, frame.width);
    image.SetDimension(1, frame.height);
    image.SetPixelFormat(gdcm::PixelFormat(frame.samples, frame.bits_allocated, frame.bits_stored,
                                           frame.bits_stored - 1, frame.is_signed));
    image.SetPhotometricInterpretation(
        gdcm::PhotometricInterpretation::GetPIType(frame.photometric));
    image.SetTransferSyntax(gdcm::TransferSyntax::GetTSType(frame.syntax));
    image.SetDataElement(pixels);
    if (frame.is_12_bit_jpeg)
        return decode_12_bit_jpeg(image, samples);

    /* A decoder corrects the description if the stream disagrees with it. */
    const unsigned long size = image.GetBufferLength();
    return image.GetBuffer(samples) && image.GetBufferLength() == size;
}

} // namespace

const char *gdcm_syntax_name(const char *syntax) {
    gdcm::UIDs known;
    return known.SetFromUID(syntax) ? known.GetName() : nullptr;
}

bool gdcm_decode(const CompressedFrame *frame, void *samples) {
    try {
        return decode(*frame, static_cast<char *>(samples));
    } catch (...) {
        return false;
    }
}
