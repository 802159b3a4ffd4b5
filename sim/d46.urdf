<?xml version="1.0"?>
<!-- A PTU-D46 with a box camera, on a mast. The base frame is at the lens, where the axes are taken
     to cross. Positive pan turns left and positive tilt looks up. The parts' sizes are approximate. -->
<robot name="ptu_d46">
  <material name="anodised"><color rgba="0.2 0.21 0.24 1"/></material>
  <material name="steel"><color rgba="0.68 0.7 0.73 1"/></material>
  <material name="shell"><color rgba="0.95 0.95 0.93 1"/></material>
  <material name="accent"><color rgba="0.96 0.55 0.12 1"/></material>

  <link name="base">
    <inertial><mass value="0.6"/><inertia ixx="1e-3" ixy="0" ixz="0" iyy="1e-3" iyz="0" izz="1e-3"/></inertial>
    <visual><origin xyz="0 0 -0.145"/><geometry><box size="0.076 0.076 0.046"/></geometry><material name="anodised"/></visual>
    <visual><origin xyz="-0.055 0.014 -0.145"/><geometry><box size="0.04 0.042 0.042"/></geometry><material name="anodised"/></visual>
  </link>

  <link name="yoke">
    <inertial><mass value="0.6"/><inertia ixx="1e-3" ixy="0" ixz="0" iyy="1e-3" iyz="0" izz="1e-3"/></inertial>
    <visual><origin xyz="0 0 -0.116"/><geometry><cylinder radius="0.03" length="0.012"/></geometry><material name="anodised"/></visual>
    <visual><origin xyz="0 0 -0.078"/><geometry><box size="0.064 0.062 0.066"/></geometry><material name="anodised"/></visual>
    <visual><origin xyz="-0.05 0 -0.088"/><geometry><box size="0.04 0.042 0.042"/></geometry><material name="anodised"/></visual>
  </link>
  <joint name="pan" type="revolute">
    <parent link="base"/><child link="yoke"/><axis xyz="0 0 1"/>
    <limit lower="-2.775" upper="2.775" effort="1" velocity="5.24"/>
  </joint>

  <link name="bracket">
    <inertial><mass value="0.2"/><inertia ixx="1e-3" ixy="0" ixz="0" iyy="1e-3" iyz="0" izz="1e-3"/></inertial>
    <visual><origin xyz="0 0 -0.027"/><geometry><box size="0.056 0.08 0.006"/></geometry><material name="accent"/></visual>
    <visual><origin xyz="0 0.037 -0.055"/><geometry><box size="0.036 0.006 0.056"/></geometry><material name="accent"/></visual>
    <visual><origin xyz="0 -0.037 -0.055"/><geometry><box size="0.036 0.006 0.056"/></geometry><material name="accent"/></visual>
  </link>
  <joint name="tilt" type="revolute">
    <parent link="yoke"/><child link="bracket"/><axis xyz="0 -1 0"/>
    <limit lower="-0.82" upper="0.541" effort="1" velocity="5.24"/>
  </joint>

  <link name="camera">
    <inertial><mass value="0.2"/><inertia ixx="1e-3" ixy="0" ixz="0" iyy="1e-3" iyz="0" izz="1e-3"/></inertial>
    <visual><origin xyz="-0.005 0 0"/><geometry><box size="0.09 0.05 0.048"/></geometry><material name="shell"/></visual>
  </link>
  <joint name="camera_mount" type="fixed"><parent link="bracket"/><child link="camera"/></joint>

  <link name="lens">
    <inertial><mass value="0.1"/><inertia ixx="1e-3" ixy="0" ixz="0" iyy="1e-3" iyz="0" izz="1e-3"/></inertial>
    <visual><origin xyz="0.06 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.019" length="0.044"/></geometry><material name="anodised"/></visual>
  </link>
  <joint name="lens_mount" type="fixed"><parent link="camera"/><child link="lens"/></joint>

  <link name="mast">
    <inertial><mass value="1"/><inertia ixx="1e-3" ixy="0" ixz="0" iyy="1e-3" iyz="0" izz="1e-3"/></inertial>
    <visual><origin xyz="0 0 -0.172"/><geometry><cylinder radius="0.06" length="0.008"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 0 -0.426"/><geometry><cylinder radius="0.018" length="0.5"/></geometry><material name="steel"/></visual>
  </link>
  <joint name="mast_mount" type="fixed"><parent link="base"/><child link="mast"/></joint>
</robot>
